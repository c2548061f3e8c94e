"""Training windows, cut afresh for each epoch and varied in what must not matter."""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from app.bearing.window.cutting import USABLE_BAND, WINDOW, cut, images
from app.samples import Float32
from training.bearing.dataset import TRAINING_WINDOWS, Record, by_class

# From inaudible to what a 10-bit recorder leaves, relative to the window's RMS.
NOISE_DB = (-60, -30)
_FREQUENCY = np.linspace(0, 1, WINDOW // 2 + 1, dtype=np.float32)


def epoch_of_windows(
    records: Sequence[Record], rng: np.random.Generator
) -> tuple[Float32, NDArray[np.int32]]:
    """The protocol's 210 windows of each class, from random places in its records, shuffled."""
    crops, labels = [], []
    for label, own in by_class(records).items():
        counts = rng.multinomial(TRAINING_WINDOWS, np.full(len(own), 1 / len(own)))
        for record, count in zip(own, counts, strict=True):
            places = sliding_window_view(record.signal, WINDOW)
            crops.append(places[rng.integers(len(places), size=count)])
        labels += [label] * TRAINING_WINDOWS
    order = rng.permutation(len(labels))
    windows = cut(np.concatenate(crops)[order]).standard
    return images(cut(_as_another_recorder(windows, rng))), np.array(labels, np.int32)[order]


def _as_another_recorder(windows: Float32, rng: np.random.Generator) -> Float32:
    """Give each window a random polarity, anti-alias roll-off and noise floor.

    One class may be the only one that was resampled. Its roll-off must not give it away.
    """
    count = (len(windows), 1)
    edge = rng.uniform(USABLE_BAND, 1.1, count).astype(np.float32)
    gain = np.clip(1 - (_FREQUENCY - edge) / 0.1, 0, 1) * rng.choice(np.float32([-1, 1]), count)
    noise_rms = (10 ** (rng.uniform(*NOISE_DB, count) / 20)).astype(np.float32)
    noise = noise_rms * rng.standard_normal(windows.shape, np.float32)
    return scipy.fft.irfft(scipy.fft.rfft(windows) * gain) + noise
