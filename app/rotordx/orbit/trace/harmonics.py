"""One period as a Fourier series, and which of its harmonics stand above the noise.

Harmonics are held as two rows: column k has the circles that turn k + 1 times a period,
anticlockwise and then clockwise in the plane of x + iy.
"""

import cv2
import numpy as np
from scipy import fft

from rotordx.arrays import Complex64, Complex128, Float64
from rotordx.dsp.statistics import middle_value

# Enough to draw a sharp tip, or a period of nine revolutions up to 14X.
MAX_HARMONICS = 128
# The error that rounding and resampling leave in each harmonic of a noiseless curve of radius 1.
PRECISION = 1e-5
# Of noise's power in a column, which has four degrees of freedom.
MEDIAN_OVER_MEAN = 0.84
# A rough probe track is measured at these orders, where an orbit has few harmonics of its own.
ROUGH_ORDERS = (8, 24)
# Its amplitude is taken to fall with the order between these, and to be level outside them.
FALLING_ORDERS = (3, 16)
# A track's harmonics vary more than noise's, so it counts at this multiple of its median. Only
# what exceeds the second multiple of the noise's power is the track's.
ROUGH_MARGIN, NOISE_MARGIN = 2, 2.5
# No track is so rough, as an amplitude at order 1 in RMS radii. A scribble is, and stays one.
MAX_ROUGHNESS = 0.3
# A false harmonic bends the curve by its order squared, so a higher one needs more proof: this
# multiple of the noise's power for each order, between these limits.
MARGIN_PER_ORDER, MARGIN_LIMITS = 2 / 3, (4, 20)

_ORDERS = np.arange(1.0, MAX_HARMONICS + 1)
_MARGINS = (MARGIN_PER_ORDER * _ORDERS).clip(*MARGIN_LIMITS)
_RATES = np.outer((1j, -1j), _ORDERS)
_FALL = _ORDERS.clip(*FALLING_ORDERS) ** -2


def harmonics_of(period: Complex128, *, most: int = MAX_HARMONICS) -> Complex128:
    """The first harmonics of one evenly sampled period."""
    top = min((period.size - 1) // 2, most)
    bins = fft.fft(period, norm="forward")
    return np.array((bins[1 : top + 1], bins[: -top - 1 : -1]))


def draw(harmonics: Complex128, *, count: int) -> Complex128:
    """One period at `count` even steps, which must be over twice the number of harmonics."""
    top = harmonics.shape[-1]
    bins = np.zeros((*harmonics.shape[:-2], count), np.complex128)
    bins[..., 1 : top + 1], bins[..., : -top - 1 : -1] = harmonics[..., 0, :], harmonics[..., 1, :]
    # SciPy's inverse takes longer to set out than OpenCV's to finish.
    pairs = bins.view(np.float64).reshape(-1, count, 2)
    cv2.dft(pairs, pairs, cv2.DFT_INVERSE | cv2.DFT_ROWS)
    return bins


def derivative(harmonics: Complex128) -> Complex128:
    """The harmonics of the change per radian of the period."""
    return harmonics * _RATES[:, : harmonics.shape[1]]


def power_of(circles: Complex128) -> Float64:
    """Each column's power, both directions together."""
    power = np.abs(circles) ** 2
    return power[0] + power[1]


def total_power(values: Complex64 | Complex128 | Float64) -> float:
    """The sum of the squared magnitudes."""
    return float(np.vdot(values, values).real)


def mean_power(values: Complex64 | Complex128 | Float64) -> float:
    """The mean of the squared magnitudes."""
    return total_power(values) / values.size


def white_noise(power: Float64) -> float:
    """The noise's part of each column's `power`, from the upper half, where orbits have none."""
    return middle_value(power[power.size // 2 :]) / MEDIAN_OVER_MEAN if power.size > 7 else 0.0


def roughness(power: Float64, *, noise: float) -> Float64:
    """What a rough track, or noise that is not white, may add to each column's `power`."""
    if power.size <= ROUGH_ORDERS[0]:
        return np.zeros(power.size)
    high = slice(min(power.size // 3, ROUGH_ORDERS[0]), min(power.size, ROUGH_ORDERS[1]))
    levels = (power[high] - NOISE_MARGIN * noise) * _ORDERS[high] ** 2
    # A symmetric fault, such as a converter's steps, fills only the odd orders or the even ones.
    level = max(middle_value(levels[::2]), middle_value(levels[1::2]))
    is_track = 0 < level < MAX_ROUGHNESS**2 * power.sum()
    return _FALL[: power.size] * (ROUGH_MARGIN * level * is_track)


def denoised(harmonics: Complex128, *, noise: Float64) -> Complex128:
    """`harmonics` less those that noise, of power `noise` in each column, could have made.

    Each is kept whole or dropped (hard thresholding), so that no tip is rounded. In a column that
    is kept, one of the two circles may still be only noise.
    """
    circles = np.abs(harmonics) ** 2 / (noise + PRECISION**2)
    real = circles[0] + circles[1] > _MARGINS[: circles.shape[1]]
    return harmonics * (real & (circles > 1))
