"""A record's motion by shaft angle, from whichever of its fields fix the speed."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rotordx.arrays import Float64
from rotordx.diagnosis import Notice
from rotordx.dsp.angle import turns_from_pulses, without_jitter
from rotordx.dsp.pulses import find_edges, regular_pulses, usual_interval
from rotordx.dsp.statistics import differences, largest
from rotordx.orbit.trace.harmonics import power_of
from rotordx.orbit.trace.lines import full_spectrum
from rotordx.orbit.trace.motion import Motion, Refusal
from rotordx.orbit.trace.period import (
    MIN_LINE_CYCLES,
    MIN_SAMPLES_PER_CYCLE,
    line_turns,
    own_motion,
)
from rotordx.orbit.trace.record import Record, Speed, SpeedSource
from rotordx.orbit.trace.separation import fit_motion
from rotordx.orbit.trace.stretch import Trace, load_trace

# A nameplate speed is off by an induction motor's slip at most.
MAX_SPEED_ERROR = 0.055
# Every rotor has some unbalance. Under this share of the strongest line, or this multiple of the
# noise's power, there is no 1X.
MIN_1X_SHARE, MIN_1X_OVER_NOISE = 0.02, 12
# Fewer revolutions can't part a whirl from 1X, unless the two close into one curve.
MIN_SPECTRUM_REVOLUTIONS = 3.5

KEYPHASOR_UNUSABLE = Notice(
    "keyphasor_unusable",
    "The keyphasor has no steady train of one pulse a revolution, so it was not used. Check the "
    "channel and its probe.",
)


@dataclass(frozen=True)
class Shaft:
    """A trace and its motion. With `speed`, a turn is a revolution, from the keyphasor if any.

    `pulses` are the keyphasor's, in the trace's samples. `doubt` says why a speed was not used.
    """

    trace: Trace
    motion: Motion | Refusal
    pulses: Float64
    notices: tuple[Notice, ...]
    speed: Speed | None = None
    doubt: Refusal | None = None

    @property
    def keyed(self) -> bool:
        """Whether angles run from the keyphasor."""
        return bool(self.speed and self.pulses.size)


def follow_shaft(record: Record) -> Shaft:
    """Use the keyphasor, else the samples per revolution, else the rpm, else the trace alone."""
    by_rpm = None
    if record.shaft_rpm and record.sample_rate_hz:
        by_rpm = 60 * record.sample_rate_hz / record.shaft_rpm
    stated = record.samples_per_revolution or by_rpm
    source: SpeedSource = "samples_per_revolution" if record.samples_per_revolution else "shaft_rpm"
    notices = _conflict(source, stated, by_rpm)
    edges = np.empty(0) if record.keyphasor is None else find_edges(record.keyphasor)
    keyed = _by_keyphasor(record, edges, stated) if edges.size > 1 else None
    if record.keyphasor is not None and not (stated and edges.size == 1):
        notices, edges = (*notices, KEYPHASOR_UNUSABLE), edges[:0]
    if keyed and not (stated and keyed.notices and _is_multiple(stated, keyed)):
        return keyed

    trace = load_trace(record, samples_per_cycle=stated)
    if not stated:
        return Shaft(trace, own_motion(trace), edges, notices)
    motion = _near_speed(trace, stated / trace.stride)
    shaft = _shaft(record, trace, motion, trace.index_of(edges), notices, (source, stated))
    # A wheel with several marks gives a multiple of the speed, at which the shaft moves less.
    return keyed if keyed and _one_x(keyed) >= _one_x(shaft) else shaft


def _conflict(field: str, revolution: float | None, other: float | None) -> tuple[Notice, ...]:
    if not revolution or not other or _agree(revolution, other):
        return ()
    message = (
        f"{field} gives {revolution:.4g} samples a revolution and was used, but the other fields "
        f"give {other:.4g}, which is {revolution / other:.3g} times that speed. Check the speed "
        "that was sent and the sample rate."
    )
    return (Notice("speed_conflict", message),)


def _agree(revolution: float, other: float) -> bool:
    return abs(revolution - other) <= MAX_SPEED_ERROR * revolution


def _is_multiple(stated: float, keyed: Shaft) -> bool:
    marks = stated / (np.diff(keyed.pulses).mean() * keyed.trace.stride)
    return bool(round(marks) > 1 and _agree(marks, round(marks)))


def _one_x(shaft: Shaft) -> float:
    if not shaft.speed or isinstance(shaft.motion, Refusal):
        return 0.0
    return power_of(shaft.motion.harmonics).item(shaft.motion.period - 1) * shaft.trace.scale**2


def _by_keyphasor(record: Record, edges: Float64, stated: float | None) -> Shaft | None:
    """None if the pulses keep no steady beat."""
    revolution = usual_interval(edges)
    trace = load_trace(record, samples_per_cycle=revolution)
    start, stop = trace.stretch.start - revolution, trace.stretch.stop + revolution
    edges = edges[(edges > start) & (edges < stop)]
    pulses = (
        regular_pulses(edges) if edges.size > 1 and revolution > MIN_SAMPLES_PER_CYCLE else None
    )
    if pulses is None or np.diff(pulses.times).min() < MIN_SAMPLES_PER_CYCLE - 1:
        return None
    notices = _conflict("keyphasor", revolution, stated)
    if pulses.repaired:
        message = f"{pulses.repaired} missed or extra keyphasor pulses were corrected."
        notices += (Notice("keyphasor_repaired", message),)
    times, count = trace.index_of(pulses.times), trace.samples.size
    if count * trace.stride < MIN_LINE_CYCLES * revolution:
        motion = _near_speed(trace, revolution / trace.stride)
    else:
        motion = fit_motion(trace, turns_from_pulses(without_jitter(times), count=count))
    return _shaft(record, trace, motion, times, notices, ("keyphasor", revolution))


def _near_speed(trace: Trace, revolution: float) -> Motion | None:
    """The motion about the line nearest a speed, which is given in samples a revolution."""
    samples = trace.samples
    if revolution < MIN_SAMPLES_PER_CYCLE:
        return None
    if samples.size < MIN_LINE_CYCLES * revolution:
        motion = _in_revolutions(own_motion(trace), revolution)
        if motion or samples.size < MIN_SPECTRUM_REVOLUTIONS * revolution:
            return motion
        turns = np.arange(samples.size) / revolution
    else:
        bins, power = full_spectrum(samples)
        low, high = (round(bins.size / revolution * (1 + MAX_SPEED_ERROR * end)) for end in (-1, 1))
        turns = line_turns(samples, bins, power, low + int(power[low : high + 1].argmax()))
    motion = fit_motion(trace, turns)
    return motion if _agree(samples.size / motion.span, revolution) else None


def _in_revolutions(motion: Motion | Refusal, revolution: float) -> Motion | None:
    """A motion by its own period, if that lasts a whole number of revolutions."""
    if isinstance(motion, Refusal):
        return None
    turn = motion.turns.size / motion.span
    count = round(turn / revolution)
    if not count or not _agree(turn / count, revolution):
        return None
    lines = tuple(replace(line, order=line.order / count) for line in motion.lines)
    return replace(motion, turns=motion.turns * count, period=motion.period * count, lines=lines)


def _has_1x(motion: Motion) -> bool:
    power, column = power_of(motion.circles), motion.period - 1
    if 2 * motion.period > motion.noise.size:
        return False
    least = MIN_1X_SHARE**2 * max(largest(power), motion.unsteady**2)
    return power.item(column) > max(least, MIN_1X_OVER_NOISE * motion.noise.item(column))


def _shaft(
    record: Record,
    trace: Trace,
    motion: Motion | None,
    pulses: Float64,
    notices: tuple[Notice, ...],
    given: tuple[SpeedSource, float],
) -> Shaft:
    """The shaft at the `given` speed or, if that shows no 1X, by the orbit's own period."""
    if motion is None or not _has_1x(motion):
        whole = load_trace(record, samples_per_cycle=None)
        pulses = whole.index_of((pulses + 0.5) * trace.stride - 0.5 + trace.stretch.start)
        doubt = Refusal("speed_mismatch", _doubt(record, *given))
        return Shaft(whole, own_motion(whole), pulses, notices, doubt=doubt)
    turns = motion.turns
    if pulses.size and (at := pulses[(pulses >= 0) & (pulses <= turns.size - 1)]).size:
        passed = np.interp(at, np.arange(turns.size), turns)
        motion = motion.starting_at(float((passed - np.rint(passed - passed[0])).mean()))
    revolution = turns.size * trace.stride / motion.span
    speeds = differences(turns[:: math.ceil(turns.size / 16)]).tolist()
    speed = Speed(
        source=given[0],
        shaft_rpm=60 * rate / revolution if (rate := record.sample_rate_hz) else record.shaft_rpm,
        samples_per_revolution=revolution,
        revolutions=motion.span,
        drift_percent=100 * (max(speeds) - min(speeds)) * len(speeds) / sum(speeds),
    )
    return Shaft(trace, motion, pulses, notices, speed)


def _doubt(record: Record, source: SpeedSource, revolution: float) -> str:
    revolutions = record.x.size / revolution
    if revolution < MIN_SAMPLES_PER_CYCLE:
        return (
            f"By {source} there are {revolution:.2g} samples a revolution, too few to draw an "
            "orbit. Check the speed and the sample rate."
        )
    if revolutions < MIN_SPECTRUM_REVOLUTIONS:
        return (
            f"By {source} the record holds {revolutions:.2g} revolutions, and the path does not "
            "close after a whole number of them. Check the speed, and send at least 8 revolutions."
        )
    return (
        f"The traces have no 1X line within {MAX_SPEED_ERROR:.1%} of the speed from {source} "
        f"({revolution:.4g} samples a revolution). Check the speed and the sample rate."
    )
