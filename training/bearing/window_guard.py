"""Fits a window model's guard, and sets its limits on held-out records of the same machine."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from app.bearing.window.cutting import WINDOW, cut
from app.bearing.window.guard import FEATURES, Guard, features
from app.samples import Float32
from training.bearing.dataset import Record, by_class, spread_windows, stretches

MAX_FOLDS = 5
MAX_WINDOWS_PER_RECORD = 400
# Keeps a covariance from few windows invertible, and a very steady band from deciding alone.
SHRINKAGE, MIN_VARIANCE = 0.1, 0.005
# Classes differ in how much they vary between records, so each is scaled to be 1 at this quantile.
SCALE_QUANTILE = 0.95
# Of the 1% of its own windows that a model may leave unknown, the guard takes a tenth.
WINDOW_QUANTILE = 0.999
# No record of its own may be refused, and the held-out ones are few.
RECORD_MARGIN = 1.2
# Stretches of one recording understate how the next will differ. Any record may lie about as far
# from its class as the class's typical window does.
MIN_RECORD_LIMIT = 0.6


def fit_guard(records: Sequence[Record]) -> Guard:
    """The guard for classes that each have at least one of `records`."""
    means, whitening, of_windows, of_records = [], [], [], []
    for own in by_class(records).values():
        parts = own if len(own) > 1 else stretches(own[0], "1234")
        found = [_features(record) for record in parts]
        windows, wholes = zip(*_held_out_distances(parts, found), strict=True)
        scale = max(float(np.quantile(np.concatenate(windows), SCALE_QUANTILE)), FEATURES)
        mean, matrix = _gaussian(np.concatenate(found))
        means.append(mean)
        whitening.append(matrix / math.sqrt(scale))
        of_windows.append(np.concatenate(windows) / scale)
        of_records.append(max(wholes) / scale)
    record_limit = max(RECORD_MARGIN * max(of_records), MIN_RECORD_LIMIT)
    window_limit = max(
        float(np.quantile(np.concatenate(of_windows), WINDOW_QUANTILE)), record_limit
    )
    return Guard(np.stack(means), np.stack(whitening), window_limit, record_limit)


def _features(record: Record) -> Float32:
    half_overlapping = 2 * len(record.signal) // WINDOW - 1
    return features(cut(spread_windows(record, min(half_overlapping, MAX_WINDOWS_PER_RECORD))))


def _gaussian(found: Float32) -> tuple[Float32, Float32]:
    covariance = np.cov(found, rowvar=False, bias=True)
    covariance += (SHRINKAGE * covariance.diagonal().mean() + MIN_VARIANCE) * np.eye(FEATURES)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return found.mean(axis=0), whitening.astype(np.float32)


def _held_out_distances(own: list[Record], found: list[Float32]) -> Iterator[tuple[Float32, float]]:
    """How far each record's windows, and their mean, lie from a fit without its group."""
    groups = np.unique([record.group for record in own], return_inverse=True)[1]
    folds = (groups if groups.any() else np.arange(len(own))) % MAX_FOLDS
    for fold in np.unique(folds):
        mean, whitening = _gaussian(
            np.concatenate([found[index] for index in np.flatnonzero(folds != fold)])
        )
        for index in np.flatnonzero(folds == fold):
            residuals = (found[index] - mean) @ whitening
            yield np.vecdot(residuals, residuals), float(np.sum(residuals.mean(axis=0) ** 2))
