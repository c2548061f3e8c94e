"""How large the motion is, and how bad a fault: by size where that is known, else by shape."""

import bisect
import math
from dataclasses import dataclass, replace

import numpy as np

from rotordx.arrays import Complex128
from rotordx.diagnosis import SEVERITIES, ZONES, Notice, Severity, SeverityBasis, Zone
from rotordx.dsp.statistics import extremes, largest
from rotordx.orbit.options import OrbitOptions
from rotordx.orbit.probes import Probes
from rotordx.orbit.result import Amplitude, Spectrum
from rotordx.orbit.rules import OIL_FAULTS, REVERSE_1X, Verdict, margin_confidence
from rotordx.orbit.shape.reading import ShapeReading
from rotordx.orbit.trace.closing import COUNTING_SHARE
from rotordx.orbit.trace.motion import Refusal

# A/B, B/C and C/D in micrometres peak to peak, times the square root of the speed in rpm. These
# are the figures in common use for ISO 20816-3's coupled industrial machines.
ZONE_FACTORS = (4800, 9000, 13200)
# The formula is for machines from about this speed. Below it, the limits stop growing.
MIN_ZONE_RPM = 1000
ZONE_SEVERITY: dict[Zone, Severity] = {"A": "slight", "B": "slight", "C": "medium", "D": "serious"}
# A usual allowance for runout: a smaller line may be the probe track, not the shaft's motion.
RUNOUT_ALLOWANCE_UM = 6.0
# An orbit is medium and serious past these shares of the clearance. Even at a probe well outside
# the bearing it never reaches the third.
MEDIUM_CLEARANCE_SHARE, SERIOUS_CLEARANCE_SHARE, MAX_CLEARANCE_SHARE = 0.5, 0.7, 3
# With neither a size nor a shape to grade, the deciding lines are medium and serious from these
# shares of 1X.
LINE_SHARES = (0.5, 1.0)
# The paper's thinnest ellipse, lying along one probe, reads 10 times as much on it as on the other.
MAX_PROBE_RATIO = 12

_DIRECTIONS = np.exp(1j * np.pi * np.arange(32) / 32)


@dataclass(frozen=True)
class Graded:
    """A verdict, which its size may have turned to `healthy`, and how bad it is."""

    verdict: Verdict
    severity: Severity | None
    basis: SeverityBasis


def measure(
    path: Complex128,
    probes: Probes,
    options: OrbitOptions,
    *,
    scale: float,
    shaft_rpm: float | None,
) -> Amplitude:
    """The size of `path`, readings about their mean that `scale` puts in the reported unit."""
    x, y = (scale * (high - low) for low, high in map(extremes, (path.real, path.imag)))
    positions = probes.position(path)
    limits = share = None
    if options.unit and options.zone_limits_um:
        limits = tuple(options.zone_limits_um)
    elif options.unit and shaft_rpm:
        limits = tuple(factor / math.sqrt(max(shaft_rpm, MIN_ZONE_RPM)) for factor in ZONE_FACTORS)
    if options.clearance:
        diameter = max(np.ptp((positions * direction).real) for direction in _DIRECTIONS)
        share = float(diameter) * scale / (options.clearance * options.micrometres)
    return Amplitude(
        unit="um" if options.unit else None,
        x_peak_to_peak=x,
        y_peak_to_peak=y,
        s_max=scale * largest(np.abs(positions)),
        zone=ZONES[bisect.bisect_left(limits, max(x, y))] if limits else None,
        zone_limits_um=limits,
        clearance_share=share,
    )


def implausible(
    amplitude: Amplitude, options: OrbitOptions, *, speed_known: bool
) -> tuple[Refusal, ...]:
    """Sizes that no machine shows. A bare curve may be a drawing, and as thin as it likes."""
    x, y, share = amplitude.x_peak_to_peak, amplitude.y_peak_to_peak, amplitude.clearance_share
    if (options.unit or speed_known) and max(x, y) > MAX_PROBE_RATIO * min(x, y) > 0:
        larger, smaller = "xy" if x > y else "yx"
        reason = (
            f"{larger} reads {max(x, y) / min(x, y):.0f} times as much as {smaller}, as when one "
            "probe is faulty or the two are in different units. Check each one's unit, scale "
            "factor and gap."
        )
        return (Refusal("probe_mismatch", reason),)
    if share and share > MAX_CLEARANCE_SHARE:
        reason = (
            f"The orbit is {share:.3g} times the clearance, which no shaft can be. Send clearance "
            "in the unit of x and y, and check that unit."
        )
        return (Refusal("clearance_mismatch", reason),)
    return ()


def grade(
    verdict: Verdict,
    amplitude: Amplitude,
    reading: ShapeReading,
    spectrum: Spectrum | None,
    options: OrbitOptions,
    *,
    other_line_um: float | None,
) -> Graded:
    """`other_line_um` is the largest line but 1X, peak to peak; None rules out `healthy`."""
    zone, limits, share = amplitude.zone, amplitude.zone_limits_um, amplitude.clearance_share or 0
    size_um = max(amplitude.x_peak_to_peak, amplitude.y_peak_to_peak)
    size = f"the larger probe shows {options.spoken(size_um)} peak to peak, in zone {zone}"
    tight = share > MEDIUM_CLEARANCE_SHARE
    if limits and other_line_um is not None and other_line_um <= RUNOUT_ALLOWANCE_UM and not tight:
        nearest = max(size_um / limits[0], other_line_um / RUNOUT_ALLOWANCE_UM, 1e-3)
        explanation = (
            f"{_capitalised(size)} (up to {options.spoken(limits[0])}), and no line but 1X is over "
            f"{options.spoken(RUNOUT_ALLOWANCE_UM)}."
        )
        kept = tuple(notice for notice in verdict.notices if notice is REVERSE_1X)
        healthy = Verdict("healthy", margin_confidence(1, nearest), explanation, kept)
        return Graded(healthy, "none", "amplitude")

    basis: SeverityBasis = "amplitude" if zone else "shape"
    by_lines = SEVERITIES[1 + bisect.bisect(LINE_SHARES, verdict.share)]
    severity = ZONE_SEVERITY[zone] if zone else reading.shape_severity or by_lines
    if verdict.fault in OIL_FAULTS and (zone or spectrum):
        severity = max(severity, "medium", key=SEVERITIES.index)
    by_clearance: Severity = "serious" if share > SERIOUS_CLEARANCE_SHARE else "medium"
    if tight and SEVERITIES.index(by_clearance) >= SEVERITIES.index(severity):
        severity, basis = by_clearance, "amplitude"

    known = verdict.fault != "unknown"
    clauses = [size] if zone else []
    if tight and share <= MAX_CLEARANCE_SHARE:
        clauses.append(f"the orbit takes {share:.0%} of the clearance")
    if known and basis == "shape" and severity == reading.shape_severity:
        clauses.append(reading.band)
    explanation, notices = verdict.explanation, verdict.notices
    if clauses:
        explanation += f" {_capitalised(', and '.join(clauses))}."
    if spectrum and options.unit and (early := _early_line(spectrum, options)):
        explanation, notices = f"{explanation} {early.message}", (*notices, early)
    verdict = replace(verdict, explanation=explanation, notices=notices)
    return Graded(verdict, severity if known else None, basis)


def _early_line(spectrum: Spectrum, options: OrbitOptions) -> Notice | None:
    """A sub-synchronous line that is real motion, though too small beside 1X for any rule."""
    line = spectrum.subsynchronous
    if not line or line.ratio_to_1x >= COUNTING_SHARE:
        return None
    if (size_um := line.forward + line.reverse) <= RUNOUT_ALLOWANCE_UM:
        return None
    message = (
        f"A sub-synchronous line at {line.order:.2f}X is {options.spoken(size_um)} peak to peak, "
        f"{line.ratio_to_1x:.2f} of 1X: watch it, as oil whirl and rubs begin so."
    )
    return Notice("subsynchronous_line", message)


def _capitalised(clause: str) -> str:
    return clause[0].upper() + clause[1:]
