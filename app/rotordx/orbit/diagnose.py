"""An x/y trace's diagnosis: its curve, the curve's shape, the spectrum's rules and its size."""

from collections.abc import Sequence

import numpy as np

from rotordx.diagnosis import Notice
from rotordx.inference.model import Model
from rotordx.inference.registry import Registry
from rotordx.orbit.analysis import Analysis, analyse_all, notices_of
from rotordx.orbit.options import DEFAULT_MODEL
from rotordx.orbit.plots import orbit_plots
from rotordx.orbit.request import OrbitRequest
from rotordx.orbit.result import Amplitude, OrbitDiagnosis, Spectrum
from rotordx.orbit.rules import OIL_FAULTS, Verdict, judge
from rotordx.orbit.shape.reading import ShapeReading, check_model, read_shapes
from rotordx.orbit.size import grade, implausible, measure
from rotordx.orbit.spectrum import Burst, direction_of, find_burst, precession_of, spectrum_of
from rotordx.orbit.trace.motion import Motion

__all__ = ["check_model", "choose_model", "diagnose"]

NEVER_CLOSES = (
    "The path holds lines of unrelated frequencies, so it never closes into one of the five "
    "shapes. Send the speed, to judge it by its orders."
)
SHAPE_ONLY = Notice(
    "shape_only",
    "This fault is the paper's for the shape, which 2X or a rub can draw too. Send the speed to "
    "judge by the spectrum; even then, one speed can't always tell oil whirl from oil whip.",
)


def choose_model(request: OrbitRequest, models: Registry) -> Model:
    """The orbit model that `request` names, or the default."""
    return models.get(request.model or DEFAULT_MODEL, kinds=["orbit"])


def diagnose(requests: Sequence[OrbitRequest], model: Model) -> list[OrbitDiagnosis]:
    """Diagnose each request, with one run of `model` for them all."""
    analyses = analyse_all(requests)
    readings = read_shapes([analysis.curve for analysis in analyses], model)
    spectra = list(map(_spectrum, analyses))
    amplitudes = list(map(_amplitude, analyses))
    return list(map(_diagnosis, analyses, readings, spectra, amplitudes))


def _spectrum(analysis: Analysis) -> Spectrum | None:
    if not (analysis.motion and analysis.shaft.speed):
        return None
    return spectrum_of(
        analysis.motion,
        analysis.probes,
        rotation=analysis.request.rotation,
        keyed=analysis.shaft.keyed,
        scale=analysis.scale,
    )


def _amplitude(analysis: Analysis) -> Amplitude:
    request, shaft, motion = analysis.request, analysis.shaft, analysis.motion
    return measure(
        motion.path() if motion else shaft.trace.samples,
        analysis.probes,
        request,
        scale=analysis.scale,
        shaft_rpm=shaft.speed.shaft_rpm if shaft.speed else request.shaft_rpm,
    )


def _diagnosis(
    analysis: Analysis, reading: ShapeReading, spectrum: Spectrum | None, amplitude: Amplitude
) -> OrbitDiagnosis:
    request, probes = analysis.request, analysis.probes
    motion, speed = analysis.motion, analysis.shaft.speed
    burst = find_burst(motion, probes) if motion and speed else None
    refusals = analysis.refusals or implausible(amplitude, request, speed_known=bool(speed))
    other_line = None
    if refusals:
        verdict = Verdict("unknown", None, refusals[0].message, refusals)
    else:
        verdict = _verdict(analysis, reading, spectrum, burst)
        if motion and amplitude.zone == "A":
            other_line = _largest_other_line(analysis, motion, burst)
    graded = grade(verdict, amplitude, reading, spectrum, request, other_line_um=other_line)
    direction = direction_of(motion, probes) if motion and request.rotation else 0
    return OrbitDiagnosis(
        fault=graded.verdict.fault,
        severity=graded.severity,
        severity_basis=graded.basis,
        confidence=graded.verdict.confidence,
        label=reading.label,
        probabilities=reading.probabilities,
        explanation=graded.verdict.explanation,
        warnings=(*graded.verdict.notices, *notices_of(analysis)),
        shape=reading.shape,
        shape_severity=reading.shape_severity,
        indicators=reading.indicators,
        amplitude=amplitude,
        precession=precession_of(direction, request.rotation),
        speed=speed,
        spectrum=spectrum,
        plots=orbit_plots(analysis, reading) if request.include_plots else None,
    )


def _verdict(
    analysis: Analysis, reading: ShapeReading, spectrum: Spectrum | None, burst: Burst | None
) -> Verdict:
    if spectrum and (speed := analysis.shaft.speed):
        return judge(spectrum, reading, speed=speed, burst=burst)
    if not analysis.closed:
        return Verdict("unknown", None, NEVER_CLOSES)
    notices = (SHAPE_ONLY,) if reading.fault in OIL_FAULTS else ()
    return Verdict(reading.fault, reading.confidence, reading.reason, notices)


def _largest_other_line(analysis: Analysis, motion: Motion, burst: Burst | None) -> float:
    """The peak to peak of the largest line but 1X, which without the speed is the strongest."""
    sizes = np.abs(analysis.probes.circles(motion.circles)).sum(axis=0)
    sizes[motion.period - 1 if analysis.shaft.speed else sizes.argmax()] = 0
    return 2 * analysis.scale * max(float(sizes.max()), burst.radius if burst else 0)
