"""`rotordx train` for window models: from data to a report and a model folder."""

import argparse
import re
import shlex
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from app.bearing.window.cutting import WINDOW
from app.errors import InvalidRequest
from app.inference.card import NAME_PATTERN
from app.inference.registry import SHIPPED
from training.bearing import cwru, own_data, own_validation, paderborn, xjtu
from training.bearing.dataset import by_class, split_by_time
from training.bearing.own_rate import at_rate, choose_rate
from training.bearing.window_scores import Score, protocol_score, score_records, share
from training.bearing.window_strangers import unknown_synthetic
from training.bearing.window_training import Settings, Trained, train
from training.export import refuse_existing, save

LOADERS = {"cwru": cwru.load, "xjtu-sy": xjtu.load, "paderborn": paderborn.load}
# The share of noise and tones that a guard must turn away to be worth trusting.
GUARD_TARGET = 0.99


def train_recipe(args: argparse.Namespace) -> None:
    """Train on the first 70% of each record of a published data set, and test on the rest."""
    settings = _settings(args, f"{args.recipe} --data DATA")
    data = LOADERS[args.recipe](args.data)
    training, test = split_by_time(data.records)
    # The paper's two data sets have one operating condition a class.
    run = train(data, training, replace(settings, any_load=args.recipe == "cwru"))
    right, total = protocol_score(run.model, test)
    windows, records = score_records(run.model, test)
    print(f"Held out: the last 30% of each of {len(test)} records, all from the training machine.")
    print(f"  90 windows a class: class right {share(right, total)}")
    print(f"  all windows: {windows}\n  records: {records}")
    results = {
        "held_out": "the last 30% of each record, from the training machine",
        "protocol_windows": {"total": total, "label_right": right},
        "windows": asdict(windows),
        "records": asdict(records),
    }
    _finish(args, run, results, [])


def train_own(args: argparse.Namespace) -> None:
    """Validate on held-out files or bearings, then train the model that is kept on everything."""
    defaults = {"sample_rate_hz": args.sample_rate_hz, "channel": args.channel}
    options = {**defaults, "model_rate_hz": args.model_rate_hz}
    given = (f" --{k.replace('_', '-')} {shlex.quote(str(v))}" for k, v in options.items() if v)
    settings = _settings(args, f"bearing DIR{''.join(given)}")
    own = own_data.load(args.data, defaults, model_rate_hz=args.model_rate_hz)
    data = own.data
    print(f"{len(data.records)} files:")
    for label, members in by_class(data.records).items():
        entry = data.classes[label]
        severity = entry.severity or "not graded"
        print(f"  {entry.name}: {len(members)} files, fault {entry.fault}, severity {severity}")
    for note in own.notes:
        print(f"Note: {note}", flush=True)

    parts = own_validation.split(data.records, seed=args.seed)
    if args.model_rate_hz is None:
        rate_hz = choose_rate(data, parts.training, settings)
        slowed = partial(at_rate, from_hz=data.rate_hz, to_hz=rate_hz)
        parts = replace(parts, training=slowed(parts.training), test=slowed(parts.test))
        data = replace(data, records=tuple(slowed(data.records)), rate_hz=rate_hz)
        own = replace(own, data=data)
    print(
        f"The model reads {1000 * WINDOW / data.rate_hz:.3g} ms at a time, at {data.rate_hz:g} Hz."
    )
    trial = train(data, parts.training, replace(settings, name="validation"))
    scores = {n: score_records(trial.model, held) for n, held in by_class(parts.test).items()}
    print("Validation, by a model that never saw the held-out data:")
    classes = {}
    for label, held in by_class(parts.test).items():
        name, how, (windows, records) = (
            data.classes[label].name,
            parts.held_out[label],
            scores[label],
        )
        print(f"  {name}, held out by {how}\n    files: {records}\n    windows: {windows}")
        classes[name] = {
            "held_out_by": how,
            "held_out": [record.source for record in held],
            "records": asdict(records),
            "windows": asdict(windows),
        }
    windows, records = (sum(column, Score()) for column in zip(*scores.values(), strict=True))
    print(f"  all\n    files: {records}\n    windows: {windows}", flush=True)
    cautions = own_validation.cautions(own, parts, {n: pair[1] for n, pair in scores.items()})
    results = {
        "held_out": "as each class says, from a separate run; this model was trained on everything",
        "windows": asdict(windows),
        "records": asdict(records),
        "classes": classes,
        "notes": own.notes,
    }
    _finish(args, train(data, data.records, settings), results, cautions)


def _settings(args: argparse.Namespace, recipe: str) -> Settings:
    """Refuse now, before any training, a model that could not be saved or served."""
    if not re.fullmatch(NAME_PATTERN, args.name):
        raise InvalidRequest(
            "--name takes up to 64 letters, digits, dots, hyphens and underscores, and starts "
            "with a letter or digit.",
            code="invalid_field",
        )
    if (SHIPPED / args.name).exists() and args.out.resolve() != SHIPPED.resolve():
        raise InvalidRequest(
            f"{args.name} is a shipped model, and a server can't load two of one name. Choose "
            "another --name.",
            code="model_exists",
        )
    refuse_existing(args.out / args.name, overwrite=args.overwrite)
    command = f"rotordx train {recipe} --name {args.name} --seed {args.seed} --epochs {args.epochs}"
    return Settings(args.name, command, args.seed, args.epochs)


def _finish(
    args: argparse.Namespace, run: Trained, results: dict[str, Any], cautions: list[str]
) -> None:
    counts = unknown_synthetic(run.model, seed=args.seed).values()
    unknown, total = map(sum, zip(*counts, strict=True))
    print(f"Guard: simulated noise and tones came out unknown in {share(unknown, total)}.")
    if unknown < GUARD_TARGET * total:
        cautions.append(
            "The guard is weak: these records are too like noise, or vary too much, to be told "
            "from another machine's. Send this model only this machine's records."
        )
    for caution in cautions:
        print(f"Caution: {caution}")
    results |= {"simulated_noise_and_tones": {"total": total, "unknown": unknown}}
    card = run.model.card.model_copy(update={"results": results | {"cautions": cautions}})
    save(args.out / args.name, card, run.network, overwrite=args.overwrite)
    print(f"Wrote {args.out / args.name}. Serve it with: rotordx serve --models {args.out}")
