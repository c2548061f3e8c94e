"""Runout, scratches and noise taken off the synchronous average."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from rotordx.arrays import Complex128, Float64
from rotordx.dsp.angle import phasor
from rotordx.dsp.statistics import middle_value
from rotordx.orbit.trace.harmonics import (
    PRECISION,
    ROUGH_ORDERS,
    denoised,
    draw,
    harmonics_of,
    power_of,
    roughness,
    total_power,
    white_noise,
)
from rotordx.orbit.trace.motion import Motion

# Runout is lined up by its harmonics from this order, which the shaft's own motion seldom has, if
# this many stand above the noise and their phases agree this well.
MIN_RUNOUT_ORDER, MIN_RUNOUT_HARMONICS, MIN_RUNOUT_COHERENCE = 4, 8, 0.75
RUNOUT_SHIFTS = 4096
# Runout is part of the trace. At this many times its RMS, it is in another unit.
MAX_RUNOUT = 10
# Scratches are sought in this many harmonics, which resolve a mark a few degrees wide.
SCRATCH_HARMONICS = 63
# In RMS radii. A shallower scratch, or a fainter spread of harmonics, moves no indicator.
MIN_DEPTH, MIN_SPREAD = 0.04, 6e-4
# Both must also exceed the noise by this much.
MIN_OVER_NOISE = 1.5
# The threshold falls in this many steps from half an RMS radius, to this multiple of the noise.
SEPARATION_STEPS, LAST_SIGMAS = 12, 3
# The path leaps through a scratch, this many times faster than it goes there without it. A corner
# or a small loop of the orbit's own is no faster than what is left.
MIN_LEAP = 1.2


@dataclass(frozen=True)
class Cleaned:
    """A `motion` less the harmonics `dropped` as noise, and the marks on the `scratched` probes."""

    motion: Motion
    dropped: Complex128
    scratched: str


def without_runout(motion: Motion, slow_roll: Complex128) -> Motion | None:
    """Subtract one revolution's readings at slow roll. None if they can't be a part of `motion`."""
    harmonics = motion.harmonics.copy()
    whole = harmonics[:, motion.whole_orders]
    runout = harmonics_of(slow_roll, most=whole.shape[1])
    if total_power(runout) > MAX_RUNOUT**2:
        return None
    top = runout.shape[1]
    lead = _lead(whole[:, :top], runout, motion.noise[motion.whole_orders][:top])
    shift = phasor(lead * np.arange(1, top + 1))
    whole[:, :top] -= runout * (shift, shift.conj())
    return replace(motion, harmonics=harmonics, points=None)


def clean(motion: Motion, *, speed_known: bool) -> Cleaned:
    """Take scratches and noise off `motion`."""
    # The track comes round once a revolution; without the speed, at least once a period.
    track = motion.whole_orders if speed_known else slice(None)
    harmonics, noise, points = motion.harmonics, motion.noise.copy(), motion.points
    level = noise.item(min(ROUGH_ORDERS[0], noise.size - 1))
    scratched = ""
    if repair := _without_scratches(harmonics[:, track], noise=level):
        harmonics, points = harmonics.copy(), None
        harmonics[:, track], scratched = repair
    power = power_of(harmonics)
    noise[track] += roughness(power[track], noise=level)
    # Few samples a revolution alias the track's marks into the harmonics, as one more noise.
    kept = denoised(harmonics, noise=np.maximum(noise, white_noise(power)))
    return Cleaned(replace(motion, harmonics=kept, points=points), harmonics - kept, scratched)


def _lead(harmonics: Complex128, runout: Complex128, noise: Float64) -> float:
    """The turns by which the runout in `harmonics` leads `runout`; 0 unless that is plain.

    Two recordings never trigger at quite the same angle, and half a sample is enough to turn a
    subtracted scratch into two. This is the phase correlation of Knapp and Carter (1976).
    """
    telling = np.abs(runout) ** 2 > 2 * (noise + PRECISION**2)
    telling[:, : MIN_RUNOUT_ORDER - 1] = False
    if telling.sum() < MIN_RUNOUT_HARMONICS:
        return 0.0
    phases = np.exp(1j * np.angle(harmonics * runout.conj())) * telling
    coherence = draw(phases, count=RUNOUT_SHIFTS).real / telling.sum()
    # Evenly spaced marks match at several angles: take the nearest to the keyphasor's.
    turns = fft.fftfreq(RUNOUT_SHIFTS)
    best = int((coherence - 0.1 * np.abs(turns)).argmax())
    return -turns.item(best) if coherence[best] > MIN_RUNOUT_COHERENCE else 0.0


def _without_scratches(harmonics: Complex128, *, noise: float) -> tuple[Complex128, str] | None:
    """The track's `harmonics` less its scratches, and the probes that show any. Else None."""
    if harmonics.shape[1] <= ROUGH_ORDERS[0]:
        return None
    # A scratch adds a little to every harmonic, and an orbit much to a few.
    spread = middle_value(power_of(harmonics[:, MIN_RUNOUT_ORDER : ROUGH_ORDERS[1]]))
    if spread < max(MIN_SPREAD**2, MIN_OVER_NOISE * noise):
        return None
    top = min(harmonics.shape[1], SCRATCH_HARMONICS)
    path = draw(harmonics[:, :top], count=2 * top + 2)
    threshold = LAST_SIGMAS * max(math.sqrt(noise * path.size) / 2, MIN_SPREAD)
    marks = _marks(np.array((path.real, path.imag)), last_threshold=threshold)
    marks[np.abs(marks).max(axis=1) < max(MIN_DEPTH, MIN_OVER_NOISE * threshold)] = 0
    smooth = path - (marks[0] + 1j * marks[1])
    leaps, steps = (np.abs(each - np.roll(each, 1))[marks.any(axis=0)] for each in (path, smooth))
    if not leaps.size or leaps.max() < MIN_LEAP * steps.max():
        return None
    repaired = np.zeros_like(harmonics)
    repaired[:, :top] = harmonics_of(smooth)
    return repaired, "".join(name for name, row in zip("xy", marks, strict=True) if row.any())


def _marks(readings: Float64, *, last_threshold: float) -> Float64:
    """The brief part of each row, which is otherwise a few harmonics.

    This is morphological component analysis (Starck, Elad and Donoho, 2005): each part in turn
    takes what stands over a falling threshold. So the orbit under a mark is restored, not smoothed.
    """
    marks = np.zeros_like(readings)
    for threshold in np.geomspace(max(0.5, last_threshold), last_threshold, SEPARATION_STEPS):
        bins = fft.rfft(readings - marks, norm="ortho")[:, : ROUGH_ORDERS[1]]
        bins[:, 1:] *= np.abs(bins[:, 1:]) > threshold
        left = readings - fft.irfft(bins, readings.shape[1], norm="ortho")
        marks = left * (np.abs(left) > threshold)
    return marks
