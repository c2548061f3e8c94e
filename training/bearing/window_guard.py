"""Fits a window model's guard, and sets its limits on held-out records of the same machine."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.bearing.window.cutting import WINDOW, cut
from app.bearing.window.guard import FEATURES, Guard, features
from app.samples import Float32
from training.bearing.dataset import Record, by_class, spread_windows, stretches

MAX_FOLDS = 5
MAX_WINDOWS_PER_RECORD = 400
# Keeps a covariance from few windows invertible, and a very steady band from deciding alone.
SHRINKAGE, MIN_VARIANCE = 0.05, 0.005
# Of the 1% of its own windows that a model may leave unknown, the guard takes a fifth.
WINDOW_QUANTILE = 0.998
# No record of its own may be refused, and the held-out ones are few.
RECORD_MARGIN = 1.2
# Stretches of one recording understate how the next will differ. Any record may lie as far from
# its class as the class's own windows do.
MIN_RECORD_LIMIT = 1.0


def fit_guard(records: Sequence[Record]) -> Guard:
    """The guard for classes that each have at least one of `records`."""
    gaussians, window_distances, record_distances = [], [], []
    for own in by_class(records).values():
        if len(own) == 1:
            own = stretches(own[0], "1234")
        found = [_features(record) for record in own]
        gaussians.append(_gaussian(np.concatenate(found)))
        for held_out, fitted in _cross_validate(own, found):
            only = np.zeros(len(held_out), np.intp)
            window_distances.append(fitted.distance(held_out, only))
            record_distances.append(fitted.distance(held_out.mean(axis=0)[None], only[:1])[0])
    record_limit = max(RECORD_MARGIN * float(max(record_distances)), MIN_RECORD_LIMIT)
    window_limit = float(np.quantile(np.concatenate(window_distances), WINDOW_QUANTILE))
    means, whitening = map(np.stack, zip(*gaussians, strict=True))
    return Guard(means, whitening, max(window_limit, record_limit), record_limit)


def _features(record: Record) -> Float32:
    half_overlapping = 2 * len(record.signal) // WINDOW - 1
    return features(cut(spread_windows(record, min(half_overlapping, MAX_WINDOWS_PER_RECORD))))


def _gaussian(found: Float32) -> tuple[Float32, Float32]:
    covariance = np.cov(found, rowvar=False, bias=True)
    covariance += (SHRINKAGE * covariance.diagonal().mean() + MIN_VARIANCE) * np.eye(FEATURES)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return found.mean(axis=0), whitening.astype(np.float32)


def _cross_validate(own: list[Record], found: list[Float32]) -> Iterator[tuple[Float32, Guard]]:
    """Each record's features, with a one-class guard fitted without its group, or without it."""
    groups = np.unique([record.group for record in own], return_inverse=True)[1]
    folds = (groups if groups.any() else np.arange(len(own))) % MAX_FOLDS
    for fold in np.unique(folds):
        mean, whitening = _gaussian(
            np.concatenate([found[index] for index in np.flatnonzero(folds != fold)])
        )
        fitted = Guard(mean[None], whitening[None], np.inf, np.inf)
        yield from ((found[index], fitted) for index in np.flatnonzero(folds == fold))
