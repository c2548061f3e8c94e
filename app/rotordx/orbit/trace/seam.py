"""A record of about one period: whether its end meets its start, and how to close it if nearly."""

import cmath

import numpy as np

from rotordx.arrays import Complex128
from rotordx.dsp.orders import resample_by_angle
from rotordx.dsp.statistics import differences, largest, middle_value
from rotordx.orbit.trace.harmonics import PRECISION, harmonics_of, mean_power, total_power

# However the points are timed, the step across the seam is never this many times the longest.
MAX_SEAM_STEPS = 2.2
# The rings of the tallest outer 8 still cross at this angle.
MIN_CORNER_RAD = 0.6
# The longest gap or overlap that is mended, as a share of the record.
MAX_GAP_SHARE = 0.06
# A flaw at the seam shows at these orders, where an orbit has little of its own.
FLAW_ORDERS = (12, 48)
# Its harmonics are in phase at the seam. Those of noise reach this coherence once in 300 records.
MAX_COHERENCE = 4
# A mended seam is preferred if it leaves under the first share of the power at those orders, and
# closed for certain under the second.
MENDED_SHARE, NEGLIGIBLE_SHARE = 0.7, 0.02
# What a jump of 5% of the radius adds up to there. A seam with more is still open.
MAX_JUMP = 0.022
# Both ends are fitted by one polynomial of this degree, over this share of the record each.
END_DEGREE, END_SHARE = 4, 1 / 32


def ends_meet(samples: Complex128) -> bool:
    """Whether the last point leads on to the first, and the path does not merely cross it."""
    longest = largest(np.abs(differences(samples)))
    if abs(samples.item(0) - samples.item(-1)) > MAX_SEAM_STEPS * longest:
        return False
    reach = max(round(END_SHARE * samples.size / 2), 1)
    moves = differences(samples[::reach])
    last = samples.item(-1) - samples.item(-1 - reach)
    corner = abs(cmath.phase(moves.item(0) * last.conjugate()))
    if corner < MIN_CORNER_RAD:
        return True
    # One ring of an 8 has just that corner, taken at speed. A path slows for a tip of its own.
    turns = np.abs(np.angle(moves[1:] * moves[:-1].conj()))
    slow = min(abs(moves[0]), abs(last)) < middle_value(np.abs(moves))
    return bool(slow or (turns[1:] + turns[:-1]).max() > corner / 2)


def is_seamless(harmonics: Complex128) -> bool:
    """Whether a closed record has no jump, corner or repeated point where its ends meet."""
    flaw = _flaw(harmonics)
    in_phase = flaw.sum(axis=1)
    return total_power(in_phase) < MAX_COHERENCE * total_power(flaw) + PRECISION**2


def closed(samples: Complex128, *, lag: float | None) -> Complex128 | None:
    """Exactly one period, from a record that is nearly one, and may repeat after `lag`. Else None.

    Of the ways to close it, the one that leaves the least flaw is taken.
    """
    ways = [_bridged(samples), _resampled(samples, period=lag) if lag else None]
    if meet := ends_meet(samples):
        ways += [samples, samples[:-1]]
    best, least = None, np.inf
    negligible = NEGLIGIBLE_SHARE * mean_power(_flaw(harmonics_of(samples)))
    for points in ways:
        if points is None:
            continue
        harmonics = harmonics_of(points)
        flaw = mean_power(_flaw(harmonics)) * (MENDED_SHARE if points is samples else 1)
        # A jump turns the two rows opposite ways, and a corner of the orbit's own the same way.
        jump = abs(np.subtract(*_flaw(harmonics).sum(axis=1)))
        closes = is_seamless(harmonics) or flaw < negligible or (meet and jump < MAX_JUMP)
        if closes and flaw < least:
            best, least = points, flaw
    return best


def _resampled(samples: Complex128, *, period: float) -> Complex128:
    steps = np.arange(round(period)) / round(period)
    return resample_by_angle(samples, np.arange(samples.size) / period, at=steps)


def _flaw(harmonics: Complex128) -> Complex128:
    return harmonics[:, min(FLAW_ORDERS[0], 2 * harmonics.shape[1] // 3) : FLAW_ORDERS[1]]


def _bridged(samples: Complex128) -> Complex128 | None:
    """The record resampled over the period at which its two ends lie on one smooth path."""
    count = samples.size
    reach = max(round(END_SHARE * count), END_DEGREE)
    ends = np.concatenate((samples[-reach:], samples[:reach]))
    index = np.arange(-reach, reach)
    gap, longest = 0.0, MAX_GAP_SHARE * count + 1
    for width in longest / np.array([1, 12, 144]):
        gaps = gap + np.linspace(-width, width, 25)
        times = (index - np.outer(gaps, index < 0)) / reach
        terms = np.linalg.qr(times[..., None] ** np.arange(END_DEGREE + 1))[0]
        best = int(np.linalg.norm(ends @ terms, axis=1).argmax())
        gap = gaps.item(best)
    if abs(gap) >= longest:
        return None
    path = np.linalg.lstsq(np.vander(times[best], END_DEGREE + 1), ends)[0]
    beyond = np.polyval(path, (np.arange(max(gap, 0) + 2) - gap) / reach)
    return _resampled(np.concatenate((samples, beyond), dtype=np.complex128), period=count + gap)
