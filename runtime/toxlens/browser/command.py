"""`toxlens extension`."""

import argparse
import re
from pathlib import Path

from toxlens.browser import autostart
from toxlens.browser.pack import pack
from toxlens.browser.source import extension_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("path", help="print the folder to load into the browser")
    packing = actions.add_parser("pack", help="write a zip for Chromium's store and one for Firefox's")
    packing.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR", help="where to (default: dist)")
    starting = actions.add_parser("autostart", help="let the browser start the server when it needs it")
    choice = starting.add_mutually_exclusive_group()
    choice.add_argument("--remove", action="store_true", help="undo it")
    choice.add_argument(
        "--extension-id",
        type=_store_id,
        action="append",
        default=[],
        metavar="ID",
        help="also allow the copy that a Chromium store published under this id",
    )


def run(args: argparse.Namespace) -> int:
    if args.action == "path":
        print(extension_folder())
    elif args.action == "pack":
        print(*pack(args.out), sep="\n")
    elif args.remove:
        autostart.unregister()
        print("Autostart is removed. Start the server with `toxlens serve`.")
    else:
        browsers = autostart.register(args.extension_id)
        print(f"Autostart is set up for {', '.join(browsers)}. The extension now starts the server when it needs it.")
    return 0


def _store_id(text: str) -> str:
    if not re.fullmatch("[a-p]{32}", text):
        raise argparse.ArgumentTypeError("an id is 32 letters from a to p, as chrome://extensions shows it")
    return text
