"""`rotordx train cwru|xjtu-sy|paderborn|bearing` and `rotordx evaluate window`."""

import argparse
from pathlib import Path
from typing import Any

# The paper's.
EPOCHS = 200
RECIPES = {
    "cwru": "the folder with CWRU's normal and 12k drive-end .mat files, or with a manifest",
    "xjtu-sy": "the folder with 35Hz12kN, 37.5Hz11kN and 40Hz10kN",
    "paderborn": "the folder with K001, KA04 and the other bearings' folders",
}


def add_commands(train: Any, evaluate: Any) -> None:
    """Add the window model's commands to the `train` and `evaluate` subparsers."""
    for recipe, layout in RECIPES.items():
        parser = train.add_parser(recipe, help=f"a bearing window model of the {recipe} data set")
        parser.add_argument("--data", type=Path, required=True, help=layout)
        _add_model_options(parser, name=f"my-{recipe}")
        parser.set_defaults(run=_train_recipe, recipe=recipe)

    parser = train.add_parser("bearing", help="a bearing window model of your own machine")
    parser.add_argument("data", type=Path, metavar="DIR", help="a folder per class, or a manifest")
    parser.add_argument("--sample-rate-hz", help="the rate of files that don't state theirs")
    parser.add_argument("--channel", help="the channel's name or number, in files with several")
    parser.add_argument(
        "--model-rate-hz",
        type=float,
        help="the rate that records are resampled to (default: the best in short trials)",
    )
    _add_model_options(parser, name="my-bearing")
    parser.set_defaults(run=_train_own)

    parser = evaluate.add_parser("window", help="the bearing window model, on CWRU and other rigs")
    parser.add_argument("--data", type=Path, required=True, help=RECIPES["cwru"])
    parser.add_argument("--out", type=Path, default=Path("runs/evaluation"), help="for pictures")
    parser.add_argument(
        "--only",
        action="append",
        choices=("shipped", "protocol", "loads", "pooling"),
        help="run this part, not all; may be repeated. All but shipped train networks",
    )
    parser.add_argument("--repeats", type=_positive, default=3, help="seeds for each pooling")
    parser.add_argument(
        "--reuse", action="store_true", help="take the networks that an earlier run left in --out"
    )
    _add_run_options(parser)
    parser.set_defaults(run=_evaluate)


def _add_model_options(parser: argparse.ArgumentParser, *, name: str) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("runs/models"), help="the model goes in OUT/NAME"
    )
    parser.add_argument("--name", default=name, help="the model's name (default: %(default)s)")
    parser.add_argument("--overwrite", action="store_true", help="replace a model of that name")
    _add_run_options(parser)


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=_seed, default=0, help="repeats a run (default: 0)")
    parser.add_argument("--epochs", type=_positive, default=EPOCHS, help="default: %(default)s")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {2**31 - 1}")
    return int(text)


def _train_recipe(args: argparse.Namespace) -> int:
    from training.bearing.window_recipes import train_recipe

    train_recipe(args)
    return 0


def _train_own(args: argparse.Namespace) -> int:
    from training.bearing.window_recipes import train_own

    train_own(args)
    return 0


def _evaluate(args: argparse.Namespace) -> int:
    from training.bearing.window_evaluation import evaluate

    evaluate(args)
    return 0
