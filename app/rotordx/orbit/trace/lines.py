"""Lines off the harmonics, such as whirl: the full spectrum that shows them, and their tests."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import fft

from rotordx.arrays import Complex64, Complex128, Float32
from rotordx.dsp.angle import phasor
from rotordx.dsp.spectra import squared, taper
from rotordx.orbit.trace.harmonics import power_of

# Hann's window gathers noise over this many bins.
HANN_BINS = 1.5
# A line is locked within four times its error of a ratio, up to a cap that keeps 0.49X from 1/2X.
LOCK_ERRORS, MAX_LOCK_ORDERS = 4, 0.006
# The most turns in a period. Eight petals on a rosette reach the eleventh harmonic.
MAX_PERIOD = 11
# A band of noise is sought this far on each side of a line, in orders and at least in bins.
BAND_ORDERS, BAND_BINS = 0.15, 3
# Whirl wanders by about this many orders, and still counts as one line.
WANDER_ORDERS = 0.03
# Closer than this to a harmonic, in bins, a peak is that harmonic swelling or fading.
MIN_APART_BINS = 1.2
# The highest ripple on a band of noise seldom has the first multiple of the power about it. Two
# lines under one lobe can mimic more of a band, and need the second.
MIN_OVER_BAND, MIN_PAIR_OVER_BAND = 50, 400
# The half width of a lobe, and the least gap at which two lines can be fitted apart.
LOBE_BINS, MIN_PAIR_BINS = 2, 0.6


@dataclass(frozen=True)
class Line:
    """One frequency. `circles` are its anticlockwise and clockwise radii at turn 0."""

    order: float
    circles: Complex128
    order_error: float

    @property
    def size(self) -> float:
        """Forward plus reverse: the semi-major axis of its ellipse."""
        return abs(self.circles.item(0)) + abs(self.circles.item(1))

    def shifted(self, cycles: float) -> "Line":
        """The line as it is `cycles` of its own later."""
        return replace(self, circles=self.circles * phasor(np.array([cycles, -cycles])))

    def at_order(self, order: float, *, turn: float) -> "Line":
        """The line moved to a nearby `order`, keeping the phase that it has at `turn`."""
        return replace(self.shifted((self.order - order) * turn), order=order)

    def repeats_after(self, turns: int) -> bool:
        """Whether the line is locked to a multiple of 1 / `turns`."""
        tolerance = min(LOCK_ERRORS * self.order_error, MAX_LOCK_ORDERS * max(2 * self.order, 1))
        return abs(math.remainder(self.order, 1 / turns)) < tolerance


def full_spectrum(
    samples: Complex64 | Complex128, *, padding: int = 1
) -> tuple[Complex64, Float32]:
    """Each circle's radius under Hann's window, in FFT order, and both directions' power by cycles.

    The last few samples are left out if that makes a quicker length.
    """
    count = fft.prev_fast_len(samples.size)
    windowed = np.zeros(padding * count, np.complex64)
    windowed[:count] = samples[:count]
    windowed[:count] *= _window(count)
    bins = fft.fft(windowed, overwrite_x=True)
    both = squared(bins)
    power = both[: bins.size // 2]
    power[1:] += both[: -power.size : -1]
    return bins, power


@lru_cache(maxsize=4)
def _window(count: int) -> Complex64:
    return (taper(count) * (2 / count)).astype(np.complex64)


def is_apart(order: float, *, period: int, span: float) -> bool:
    """Whether a line can be told from the gap voltage and from each of a period's harmonics."""
    least = max(MIN_APART_BINS / span, WANDER_ORDERS * (order > 0.5 / period))
    return abs(math.remainder(order, 1 / period)) > least


def clear_lines(lines: list[Line], rest: Complex64, *, span: float) -> list[Line]:
    """Those `lines` that are no ripples on a band of noise, each with its wandering power.

    As in Thomson's (1982) F-test, a line's power is set against what it leaves nearby, in `rest`.
    Noise turns both ways alike, while a line that wanders or swells spreads only its own way.
    """
    left = np.abs(fft.fft(rest, fft.next_fast_len(rest.size)) / rest.size) ** 2
    span *= left.size / rest.size
    clear = []
    for line in lines:
        at, reach = round(line.order * span), max(BAND_BINS, round(BAND_ORDERS * span))
        near = np.arange(max(at - reach, 1), at + reach + 1)
        sides = left.take([near, -near], mode="wrap")
        noise, power = math.sqrt(sides.mean(axis=1).prod()), float(power_of(line.circles))
        gaps = [abs(line.order - other.order) * span for other in lines if other is not line]
        gap = min(gaps, default=math.inf)
        margin = MIN_OVER_BAND if gap > LOBE_BINS else MIN_PAIR_OVER_BAND
        if gap > MIN_PAIR_BINS and power > margin * noise:
            wander = (sides[:, np.abs(near - at) < WANDER_ORDERS * span] - noise).sum()
            clear.append(
                replace(line, circles=line.circles * math.sqrt(1 + max(wander, 0) / power))
            )
    return clear
