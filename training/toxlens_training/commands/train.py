"""`toxlens train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from toxlens_training.commands.options import add_table_options, table_options
from toxlens_training.metrics import format_figures
from toxlens_training.recipe import Locations, Recipe, Source, TrainingError, find_recipe, load_recipe
from toxlens_training.run import TRAINERS, train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=TRAINERS, help="the kind of model; a recipe names its own")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--data", action="extend", nargs="+", type=Path, metavar="FILE", help="labelled tables")
    what.add_argument("--recipe", help="a TOML recipe, or the name of a built-in one")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the checkpoint; run again to resume")
    parser.add_argument("--data-root", type=Path, default=Path(), metavar="DIR", help="where a recipe's sources are")
    add_table_options(parser)
    parser.add_argument("--seed", type=int)


def run(args: argparse.Namespace) -> int:
    if args.recipe:
        path = find_recipe(args.recipe)
        recipe, locations = load_recipe(path), Locations(args.data_root, path.parent)
        if args.kind not in (None, recipe.kind):
            raise TrainingError(f"{path} trains {recipe.kind}, not {args.kind}")
    elif args.kind is None:
        raise TrainingError(f"name the kind of model: {', '.join(TRAINERS)}")
    else:
        sources = [Source(str(path), **table_options(args)) for path in args.data]
        recipe, locations = Recipe(args.kind, sources), Locations()
    if args.seed is not None:
        recipe = replace(recipe, seed=args.seed)
    manifest = train(recipe, locations, args.out)
    print("On the held-out rows:")
    print(format_figures(manifest.provenance["validation"]))
    print(f"Next: toxlens export {args.out} --out BUNDLE_FOLDER")
    return 0
