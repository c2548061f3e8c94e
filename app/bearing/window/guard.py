"""Tells whether windows come from the machine, and a condition, that a model was trained on.

A network names a class for anything. The guard measures how far a window's coarse spectrum lies
from that class's training windows, as a squared Mahalanobis distance, scaled so that 95% of
the class's own held-out windows are under 1.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from app.bearing.indicators import Records
from app.bearing.taper import taper
from app.bearing.window.cutting import USABLE_BAND, WINDOW
from app.samples import Float32

Indices = NDArray[np.intp]

# Coarse enough that lines stay in their band as the load changes the speed.
BANDS = 32
FEATURES = BANDS + 1
# 30 dB under the window's mean level, so that rounding in a saved file changes no feature.
BAND_FLOOR = 1e-3

# Each window takes a copy of its class's matrix, so a long record goes in pieces.
_CHUNK = 128
_BINS = round(USABLE_BAND * WINDOW / 2)
# Short fades keep nearly every sample, which steadies the band powers more than leakage harms them.
_TAPER = taper(WINDOW, fade=WINDOW // 10)
_TAPER /= np.linalg.norm(_TAPER)
# Averages the squared real and imaginary parts of each band's bins.
_BAND_MEAN = np.repeat(np.eye(BANDS, dtype=np.float32) * BANDS / _BINS, 2 * _BINS // BANDS, axis=0)


def features(windows: Records) -> Float32:
    """The logarithms of each window's band powers and kurtosis, as `(windows, FEATURES)`."""
    spectrum = scipy.fft.rfft(windows.standard * _TAPER)
    parts = np.square(spectrum.view(np.float32)[:, 2 : 2 * _BINS + 2])
    levels = np.empty((len(parts), FEATURES), np.float32)
    levels[:, :BANDS] = parts @ _BAND_MEAN
    levels[:, BANDS] = windows.kurtosis
    levels += BAND_FLOOR
    return np.log(levels, out=levels)


@dataclass(frozen=True)
class Guard:
    """Each class's mean features and whitening matrix, and the distances that are still near.

    `window_limit` is for one window, and `record_limit` for the mean features of very many.
    """

    means: Float32
    whitening: Float32
    window_limit: float
    record_limit: float

    def distance(self, found: Float32, classes: Indices) -> Float32:
        """How far each row of features lies from the class given for it."""
        if len(found) > _CHUNK:
            parts = (slice(at, at + _CHUNK) for at in range(0, len(found), _CHUNK))
            return np.concatenate([self.distance(found[part], classes[part]) for part in parts])
        residual = (found - self.means[classes])[:, None, :] @ self.whitening[classes]
        return np.vecdot(residual, residual)[:, 0]

    def limit(self, windows: int) -> float:
        """The limit for the mean of so many windows. Neighbours are alike, so it falls slowly."""
        return self.record_limit + (self.window_limit - self.record_limit) / math.sqrt(windows)

    def to_card(self) -> dict[str, Any]:
        return {
            "means": self.means.astype(float).round(4).tolist(),
            "whitening": self.whitening.astype(float).round(4).tolist(),
            "window_limit": round(self.window_limit, 3),
            "record_limit": round(self.record_limit, 3),
        }

    @classmethod
    def from_card(cls, calibration: dict[str, Any], *, classes: int) -> Self:
        """Read a card's `calibration`, or raise `ValueError`."""
        shapes = {
            "means": (classes, FEATURES),
            "whitening": (classes, FEATURES, FEATURES),
            "window_limit": (),
            "record_limit": (),
        }
        try:
            parts = {name: np.array(calibration["guard"][name], np.float32) for name in shapes}
        except (KeyError, TypeError, ValueError):
            raise ValueError("its calibration has no guard against other machines") from None
        for name, part in parts.items():
            if part.shape != shapes[name] or not np.isfinite(part).all():
                raise ValueError(f"its guard's {name} does not fit its {classes} classes")
        limits = float(parts["window_limit"]), float(parts["record_limit"])
        return cls(parts["means"], parts["whitening"], *limits)
