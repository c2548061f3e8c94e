"""Where a short record comes back to its start: once at its end, or again and again within it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from app.orbit.curve import Points
from app.orbit.folding import MAX_HARMONICS, harmonics_in, power_of
from app.orbit.motion import MIN_TRIP_SHARE, Motion, white_noise

# The step from the last point to the first may be this many times the steps next to it.
MAX_SEAM_STEPS = 1.6
# Steps that change by this share from one to the next are noisy or unevenly timed.
RAGGED_SHARE = 0.25
# Noise hides a gap between single points, so their means over this share of a record must meet too.
SEAM_BLOCKS = 64
# The cosine of the sharpest turn that a smooth curve takes between two such means.
MIN_SEAM_COSINE = 0.7
# A repeated point that is a smaller step than this, in radii, moves no harmonic that matters.
MIN_TELLING_STEP = 0.008
# A harmonic is real from this multiple of the noise's power.
MIN_POWER_OVER_NOISE = 12
# Noise alone never reaches this, even where few samples make its estimate rough.
MIN_STRONGEST_OVER_NOISE = 40
# What float32 rounding and a pure curve's faintest harmonics may leave between its lines.
PURE_POWER = 1e-6
# The longest gap that is bridged, as a share of the trip.
MAX_GAP_SHARE = 0.04
MIN_TRIP_SAMPLES = 5


@dataclass(frozen=True)
class Loop:
    """A record that ends where it starts.

    It holds `trips` trips, and its strongest line has `cycles` cycles. It is `plain` if nothing
    else could have drawn it: several exact repeats, or one smooth turn.
    """

    motion: Motion
    trips: int
    cycles: int
    plain: bool


def closed_loop(samples: Points) -> Loop | None:
    """Read `samples` as a whole number of trips, with or without the first point repeated."""
    steps = np.abs(samples[1:] - samples[:-1])
    seam = abs(samples.item(0) - samples.item(-1))
    beside = (steps.item(0), steps.item(-1))
    ragged = np.abs(steps[1:] - steps[:-1]).sum() > RAGGED_SHARE * steps.sum()
    if seam > MAX_SEAM_STEPS * (steps.max() if ragged else max(beside)):
        return None
    block = max(samples.size // SEAM_BLOCKS, 1)
    ends = np.concatenate((samples[-2 * block :], samples[: 2 * block])).reshape(4, block)
    arriving, across, leaving = np.diff(ends.sum(axis=1) / block).tolist()
    pace = max(abs(arriving), abs(leaving))
    if block > 3 and abs(across) > MAX_SEAM_STEPS * (pace + steps.max() / math.sqrt(block)):
        return None
    if not ragged and seam > 0.25 * min(beside) and _overshoots(samples):
        return None

    if seam <= 0.01 * min(beside):
        samples = samples[:-1]
    bins = fft.fft(samples, norm="forward")
    if seam > 0.01 * min(beside) and (pace > MIN_TELLING_STEP * block or not ragged):
        samples, bins = _without_repeat(samples, bins)
    harmonics = harmonics_in(bins, top=(samples.size - 1) // 2)
    power, noise = power_of(harmonics), white_noise(harmonics)
    cycles = int(power.argmax()) + 1
    if power.item(cycles - 1) <= MIN_STRONGEST_OVER_NOISE * noise:
        return None
    least = max(MIN_TRIP_SHARE**2 * power.item(cycles - 1), MIN_POWER_OVER_NOISE * noise)
    trips = math.gcd(cycles, *(np.flatnonzero(power > least) + 1).tolist())
    if trips > 1:
        power[trips - 1 :: trips] = 0
        plain = power.max() < max(PURE_POWER, MIN_POWER_OVER_NOISE * noise)
    else:
        heading = (leaving * arriving.conjugate()).real
        plain = cycles == 1 and heading >= MIN_SEAM_COSINE * abs(leaving * arriving)
    harmonics = harmonics[:, trips - 1 : MAX_HARMONICS * trips : trips]
    motion = Motion(
        harmonics=harmonics,
        noise=np.full(harmonics.shape[1], noise),
        turns=np.arange(samples.size) * (trips / samples.size),
        points=samples - bins[0] if trips == 1 else None,
    )
    return Loop(motion, trips, cycles, bool(plain))


def repeat_lag(samples: Points, *, noise_power: float) -> float | None:
    """The fewest samples after which the record repeats itself, as far as it goes on."""
    count = samples.size
    bins = fft.fft(samples, fft.next_fast_len(2 * count))
    products = fft.ifft(bins * bins.conj(), overwrite_x=True)[:count].real
    energy = (samples.real**2 + samples.imag**2).cumsum()
    lags = np.arange(count)
    overlap = count - lags
    later = energy[-1] - np.concatenate(([0], energy[:-1]))
    mismatch = (energy[::-1] + later - 2 * products) / overlap

    power = energy.item(-1) / count - noise_power
    before, here, after = mismatch[:-2], mismatch[1:-1], mismatch[2:]
    lags, overlap = lags[1:-1], overlap[1:-1]
    bend = np.maximum(before + after - 2 * here, 1e-30) / 2
    shift = ((before - after) / (4 * bend)).clip(-1, 1)
    least = here - bend * shift**2
    # A faint subharmonic is forgiven only as far as a whole trip shows that it is faint.
    forgiven = 4 * MIN_TRIP_SHARE**2 * power * np.minimum(overlap / lags, 1) ** 2
    allowed = 2 * noise_power * (1 + 4 / np.sqrt(overlap)) + forgiven + 0.08 * bend
    left_start = np.maximum.accumulate(here) > power + 2 * noise_power
    dips = (here <= before) & (here < after) & left_start & (lags >= MIN_TRIP_SAMPLES)
    found = np.flatnonzero(dips & (least < allowed))
    if not found.size:
        return None
    # Noise makes several dips of one.
    found = found[found <= 1.1 * found[0]]
    best = found[least[found].argmin()]
    return float(lags[best] + shift[best])


def bridged(samples: Points) -> tuple[Points, float] | None:
    """A trip that stops just short, carried on to its start, and its length in samples."""
    count = samples.size
    reach = max(round(MAX_GAP_SHARE * count / 2), 1)
    arriving = (samples.item(-1) - samples.item(-1 - reach)) / reach
    leaving = (samples.item(reach) - samples.item(0)) / reach
    velocity = (arriving + leaving) / 2
    if abs(velocity) <= abs(arriving - leaving):
        return None
    gap = (samples.item(0) - samples.item(-1)) / velocity
    if not -1.5 < gap.real <= MAX_GAP_SHARE * count + 1 or abs(gap.imag) > 0.3 * abs(gap.real):
        return None
    period = count - 1 + gap.real
    side = np.arange(max(3, reach))
    known = np.concatenate((-side, gap.real + side))
    cubic = np.polyfit(known, np.concatenate((samples[-1 - side], samples[side])), 3)
    return np.append(samples, np.polyval(cubic, np.arange(1, gap.real + 2))), period


def _overshoots(samples: Points) -> bool:
    """Whether the last point lies beyond the first, on a path that is smooth there."""
    first, second, last, previous = samples[[0, 1, -1, -2]].tolist()
    leaving = (second - first).conjugate()
    return ((last - previous) * leaving).real > 0 > ((first - last) * leaving).real


def _without_repeat(samples: Points, bins: Points) -> tuple[Points, Points]:
    """Drop the last point if the rest make the simpler curve: noise hides that it is a repeat."""
    top = min((samples.size - 2) // 2, MAX_HARMONICS)
    harmonics = harmonics_in(bins, top=top)
    noise = white_noise(harmonics)
    if noise < PURE_POWER**2:
        return samples, bins
    shorter = fft.fft(samples[:-1], norm="forward")
    whole, cut = (
        np.log1p(np.abs(found) ** 2 / noise).sum()
        for found in (harmonics, harmonics_in(shorter, top=top))
    )
    return (samples[:-1], shorter) if cut < whole else (samples, bins)
