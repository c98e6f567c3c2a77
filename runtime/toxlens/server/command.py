"""`toxlens serve`."""

import argparse
import errno
import logging
import math
import os
import socket
import sys

from toxlens.errors import ToxlensError
from toxlens.server import heap

HOST = "127.0.0.1"
DEFAULT_PORT = 18470

log = logging.getLogger("toxlens")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="xlmr", help="xlmr (the default), svm, or a bundle's folder")
    parser.add_argument("--port", type=_port, default=DEFAULT_PORT, help="default: %(default)s; 0 picks a free one")
    parser.add_argument(
        "--exit-when-idle",
        type=_seconds,
        metavar="SECONDS",
        help="stop after this long with no open WebSocket and nothing to score",
    )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    heap.share_among_threads()
    # The port comes first: a clash shows at once, and early clients wait for the model instead of failing.
    with _listen(args.port) as listener:
        from toxlens.server.clients import Service
        from toxlens.server.engine import Engine
        from toxlens.server.running import serve

        engine = Engine(args.model)
        heap.give_back()
        scorer, fallback = engine.current()
        name = f"{scorer.name} {scorer.version}{' (fallback)' if fallback else ''}"
        log.info("toxlens is serving %s at http://%s:%d/ (Ctrl-C stops it)", name, *listener.getsockname())
        # The event loop waits this long for the GIL after each socket call; the default 5 ms adds up under load.
        sys.setswitchinterval(0.001)
        serve(Service(engine), listener, args.exit_when_idle)
    return 0


def _listen(port: int) -> socket.socket:
    # asyncio turns off Nagle's 40 ms delay only on sockets that name their protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows it would let two servers share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((HOST, port))
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise ToxlensError(
                f"Port {port} is already in use, perhaps by another toxlens. Stop that, or choose another with --port."
            ) from None
        raise ToxlensError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    return listener


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("must be a number of seconds above 0")
