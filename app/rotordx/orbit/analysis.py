"""Everything that is measured on a request before the network sees its curve."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rotordx.diagnosis import Notice
from rotordx.orbit.probes import Probes, probes_of
from rotordx.orbit.request import OrbitRequest
from rotordx.orbit.shape.curve import Curve, series_curve
from rotordx.orbit.size import RUNOUT_ALLOWANCE_UM
from rotordx.orbit.trace.cleaning import Cleaned, clean, without_runout
from rotordx.orbit.trace.closing import Closed, closed_curve
from rotordx.orbit.trace.harmonics import denoised
from rotordx.orbit.trace.motion import Motion, Refusal
from rotordx.orbit.trace.record import Record
from rotordx.orbit.trace.screening import screen_motion, screen_probes, screen_samples
from rotordx.orbit.trace.shaft import Shaft, follow_shaft

# Under this, harmonics that shape an orbit are lost, or come back as false lines.
FEW_SAMPLES_PER_REVOLUTION = 15.5
# Under this, a line below 1X has too few cycles to stand apart from it.
FEW_REVOLUTIONS = 7.5

WRONG_RUNOUT = Refusal(
    "slow_roll_mismatch",
    "slow_roll is many times larger than x and y, which should contain it. Send it in the same "
    "unit, from the same probes.",
)


@dataclass(frozen=True)
class Analysis:
    """`refusals` forbid a verdict. `motion` is cleaned, and `closed` its period if it has one.

    `curve` is that period as the driver sees it, in the trace's scale.
    """

    request: OrbitRequest
    probes: Probes
    shaft: Shaft
    refusals: tuple[Refusal, ...]
    motion: Motion | None = None
    closed: Closed | None = None
    curve: Curve | None = None
    scratched: str = ""

    @property
    def scale(self) -> float:
        """What puts the trace's lengths in the reported unit."""
        return self.shaft.trace.scale * self.request.micrometres


def analyse(request: OrbitRequest) -> Analysis:
    """Follow the shaft, average its motion, and clean it into one closed curve."""
    return analyse_all([request])[0]


def analyse_all(requests: Sequence[OrbitRequest]) -> list[Analysis]:
    """Analyse several requests, a stage at a time, which keeps its code in the CPU's cache."""
    shafts = list(map(_shaft, requests))
    spoilt = list(map(_spoilt, requests, shafts))
    cleaned = list(map(_cleaned, requests, shafts))
    return list(map(_with_curve, requests, shafts, spoilt, cleaned))


def _shaft(request: OrbitRequest) -> Shaft:
    allowance = RUNOUT_ALLOWANCE_UM / request.micrometres if request.unit else math.inf
    return follow_shaft(
        Record(
            x=request.x,
            y=request.y,
            keyphasor=request.keyphasor,
            sample_rate_hz=request.sample_rate_hz,
            shaft_rpm=request.shaft_rpm,
            samples_per_revolution=request.samples_per_revolution,
            notable_radius=allowance / 2,
        )
    )


def _spoilt(request: OrbitRequest, shaft: Shaft) -> Refusal | None:
    return screen_probes(request.x[shaft.trace.stretch], request.y[shaft.trace.stretch])


def _cleaned(request: OrbitRequest, shaft: Shaft) -> Cleaned | Refusal:
    trace, motion, speed_known = shaft.trace, shaft.motion, shaft.speed is not None
    if isinstance(motion, Refusal):
        return screen_samples(trace.samples) or motion
    if (slow_roll := request.slow_roll) and speed_known:
        # The probes are judged with their runout: what it leaves may rightly be nothing at all.
        screened = replace(motion, harmonics=denoised(motion.harmonics, noise=motion.noise))
        runout = (slow_roll.x.astype(complex) + 1j * slow_roll.y) / trace.scale
        if (compensated := without_runout(motion, runout)) is None:
            return WRONG_RUNOUT
        cleaned = clean(compensated, speed_known=True)
    else:
        cleaned = clean(motion, speed_known=speed_known)
        screened = cleaned.motion
    return screen_motion(screened, speed_known=speed_known) or cleaned


def _with_curve(
    request: OrbitRequest, shaft: Shaft, spoilt: Refusal | None, cleaned: Cleaned | Refusal
) -> Analysis:
    probes = probes_of(request)
    if isinstance(cleaned, Refusal):
        return Analysis(request, probes, shaft, (cleaned, *filter(None, [spoilt])))
    motion, curve = cleaned.motion, None
    if closed := closed_curve(motion, cleaned.dropped, speed_known=shaft.speed is not None):
        curve = series_curve(
            probes.circles(closed.harmonics),
            dropped=probes.circles(closed.dropped),
            samples=None if motion.points is None else probes.position(motion.points),
        )
    refusals = tuple(filter(None, (shaft.doubt, spoilt)))
    return Analysis(request, probes, shaft, refusals, motion, closed, curve, cleaned.scratched)


def notices_of(analysis: Analysis) -> Iterator[Notice]:
    """What was done to the record, and what limits it."""
    request, shaft, closed = analysis.request, analysis.shaft, analysis.closed
    stretch, speed = shaft.trace.stretch, shaft.speed
    yield from shaft.notices
    if stretch.stop - stretch.start < request.x.size:
        yield Notice(
            "stretch_analysed",
            "The record is long, so it was judged on the stretch that vibrates most: samples "
            f"{stretch.start:,} to {stretch.stop:,}.",
        )
    if speed and speed.samples_per_revolution < FEW_SAMPLES_PER_REVOLUTION:
        yield Notice(
            "few_samples",
            f"{speed.samples_per_revolution:.3g} samples a revolution can't hold an orbit's higher "
            "harmonics. Record at least 32.",
        )
    if speed and speed.revolutions < FEW_REVOLUTIONS:
        yield Notice(
            "few_revolutions",
            f"{speed.revolutions:.2g} revolutions may hide motion slower than the shaft. Record at "
            "least 8, and 34 to tell oil whirl from a rub.",
        )
    if request.shaft_rpm and not speed and not shaft.doubt:
        yield Notice(
            "speed_incomplete",
            "shaft_rpm alone does not say how many samples a revolution takes, so the spectrum was "
            "not used. Send sample_rate_hz too.",
        )
    if request.slow_roll and not speed:
        yield Notice(
            "slow_roll_unused",
            "slow_roll was not subtracted: without the speed it has no angle. Send a keyphasor.",
        )
    elif request.slow_roll and not shaft.keyed:
        yield Notice(
            "slow_roll_unkeyed",
            "With no keyphasor, slow_roll was lined up by its own marks or else taken to start at "
            "the first sample. Send a keyphasor to be sure.",
        )
    if analysis.scratched:
        yield Notice(
            "scratches_removed",
            "Brief marks that repeat every revolution were removed from "
            f"{' and '.join(analysis.scratched)} as scratches. Confirm them at slow roll.",
        )
    if analysis.motion and analysis.motion.hum:
        yield Notice(
            "mains_hum", "A straight-line motion at the mains frequency was left out as hum."
        )
    if closed and closed.nearest:
        yield Notice(
            "orbit_not_closed",
            "The path does not close, so its shape is read from the rosette that it draws at the "
            f"nearest simple ratio, {closed.nearest}.",
        )
