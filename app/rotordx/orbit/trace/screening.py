"""Measurements not to be trusted: a dead probe, one channel sent twice, clipping, a scribble."""

import numpy as np

from rotordx.arrays import Complex128, Float32
from rotordx.dsp.clipping import clipped_share
from rotordx.dsp.statistics import extremes
from rotordx.dsp.stuck import hold_count, repeats_in
from rotordx.orbit.trace.harmonics import mean_power, total_power
from rotordx.orbit.trace.motion import Motion, Refusal

# A real orbit is never this thin: the paper's range ends at 0.1, and so does the RK-4's.
MIN_THICKNESS = 0.015
# Nor is its width within this multiple of the noise's power in a harmonic.
MIN_WIDTH_OVER_NOISE = 12
# A line this close to one probe's axis means that the other sees nothing.
MAX_DEAD_SHARE = 0.1
# The RMS of motion that is no line, over that of the lines, past which no one curve stands for it.
# A known speed proves 1X to be real, so more is borne then.
MAX_UNSTEADY_SHARE, MAX_UNSTEADY_SHARE_WITH_SPEED = 0.35, 0.7
# With a smaller share of its samples at a limit, a sine loses under 2% of its peak.
MIN_CLIPPED_SHARE = 0.06
SCREENED_SAMPLES = 2**16

IRREGULAR = Refusal(
    "irregular",
    "Much of the motion differs from one revolution to the next and is no steady line, so no one "
    "orbit stands for it. Record again at a steady speed, with a keyphasor.",
)


def screen_samples(samples: Complex128) -> Refusal | None:
    """Refuse readings that lie along one line as they stand."""
    return _collinear(mean_power(samples), complex(np.mean(samples**2)), noise=0.0)


def screen_motion(motion: Motion, *, speed_known: bool) -> Refusal | None:
    """Refuse a cleaned motion that lies along one line, or that leaves too much unexplained."""
    circles = motion.circles
    power = total_power(circles)
    most = MAX_UNSTEADY_SHARE_WITH_SPEED if speed_known else MAX_UNSTEADY_SHARE
    if motion.unsteady**2 >= most**2 * power:
        return IRREGULAR
    # A dead probe still picks up faint lines, which are no part of the orbit.
    if all(line.size**2 < MAX_DEAD_SHARE**2 * power for line in motion.lines):
        circles = motion.harmonics
    noise = motion.noise.item(motion.period - 1)
    return _collinear(total_power(circles), 2 * complex(circles[0].dot(circles[1])), noise=noise)


def screen_probes(x: Float32, y: Float32) -> Refusal | None:
    """Refuse a probe whose peaks are cut off flat, or that was read faster than it updates."""
    clipped, held = [], None
    for name, channel in (("x", x[:SCREENED_SAMPLES]), ("y", y[:SCREENED_SAMPLES])):
        rails = extremes(channel)
        if clipped_share(channel, rails=rails) > MIN_CLIPPED_SHARE:
            clipped.append(name)
        held = held or hold_count(channel, repeats_in(channel), rails=rails, smooth=True)
    if clipped:
        return Refusal(
            "clipped",
            f"The peaks of {' and '.join(clipped)} are cut off flat, so the orbit is larger than "
            "it seems and its harmonics are false. Check the probe's gap and the input range.",
        )
    if held:
        return Refusal(
            "held_samples",
            f"Each value is held for {held:.2g} samples on average, so the logger outruns the "
            "probes, and the steps make false lines. Record one sample for each update.",
        )
    return None


def _collinear(power: float, square: complex, *, noise: float) -> Refusal | None:
    """Judge z = x + iy by the ellipse of its covariance, from the means of |z|^2 and of z^2."""
    longest, thinnest = (power + abs(square)) / 2, (power - abs(square)) / 2
    if thinnest > MIN_THICKNESS**2 * longest + MIN_WIDTH_OVER_NOISE * noise:
        return None
    xx, yy = power + square.real, power - square.real
    if min(xx, yy) <= MAX_DEAD_SHARE**2 * max(xx, yy):
        dead = "x and y show" if not longest else "x shows" if xx < yy else "y shows"
        return Refusal(
            "dead_probe",
            f"{dead} no vibration, as from a dead probe, so there is no orbit. Check the probe, "
            "its cable and its gap.",
        )
    return Refusal(
        "same_channel",
        "x and y rise and fall together, so the orbit is a straight line, as when the same channel "
        "is sent twice. Check that they come from two probes.",
    )
