"""The analyst's chain on one record: spectra, speed, lines, and whose lines they are."""

from dataclasses import dataclass
from functools import partial

from app.bearing.envelope.findings import Findings, find_elements
from app.bearing.envelope.gate import Gate
from app.bearing.envelope.pool import LinePool
from app.bearing.envelope.spikes import is_electrical, without_spikes
from app.bearing.envelope.suggestion import suggest_element
from app.bearing.envelope.survey import Survey, survey
from app.bearing.geometry import FaultOrders
from app.samples import Float32


@dataclass(frozen=True)
class Analysis:
    """What was measured, and what the gate made of it."""

    survey: Survey
    findings: Findings


def interpret(measured: Survey, gate: Gate) -> Analysis:
    """Apply `gate` to the lines of a survey."""
    pool = LinePool(measured, gate)
    return Analysis(measured, find_elements(pool) if measured.orders else suggest_element(pool))


def analyse(
    standard: Float32,
    *,
    sample_rate_hz: float,
    shaft_hz: float,
    bearing: FaultOrders | None,
    gate: Gate,
) -> Analysis:
    """Analyse a record of zero mean and unit RMS, again without its spikes if it has any."""
    measure = partial(survey, sample_rate_hz=sample_rate_hz, shaft_hz=shaft_hz, bearing=bearing)
    first = interpret(measure(standard), gate)
    envelopes, stray = first.survey.envelopes, first.findings.stray
    if stray is None or not is_electrical(envelopes, first.survey.hz(stray.bins)):
        return first
    clean = without_spikes(standard, sample_rate_hz=sample_rate_hz, content_hz=envelopes.content_hz)
    return interpret(measure(clean, spikes_hz=first.survey.hz(stray.bins)), gate)
