"""Bearing requests to diagnoses, by the envelope model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress

import numpy as np
from pydantic import ValidationError

from rotordx.bearing.batch import Batch
from rotordx.bearing.choice import ENVELOPE_MODEL
from rotordx.bearing.envelope import coverage, report, severity, wording
from rotordx.bearing.envelope.analysis import Analysis, analyse_all
from rotordx.bearing.envelope.damage import DamageModel, Signs, measure_signs
from rotordx.bearing.envelope.image import INPUT_SHAPE, SPARSE_SHAPE, lay_out
from rotordx.bearing.envelope.plot import plot
from rotordx.bearing.envelope.verdict import SUGGESTION_CONFIDENCE, Verdict, decide
from rotordx.bearing.evidence import ELEMENTS
from rotordx.bearing.indicators import indicators_by_row
from rotordx.bearing.pipeline import diagnose_with
from rotordx.bearing.request import BearingRequest
from rotordx.bearing.result import BearingDiagnosis, BearingPlots, Indicators
from rotordx.diagnosis import Notice, Severity
from rotordx.inference.model import Model, read_card
from rotordx.inference.registry import SHIPPED
from rotordx.machine.gravity import STANDARD_GRAVITY_M_S2


def check_model(model: Model) -> None:
    """Raise `ValueError` if the card's classes, input or calibration can't be served."""
    if model.class_names != ELEMENTS:
        raise ValueError(f"an envelope model's classes must be {', '.join(ELEMENTS)}")
    if model.card.input.shape not in (INPUT_SHAPE, SPARSE_SHAPE):
        raise ValueError(f"an envelope model's input must have the shape {INPUT_SHAPE}")
    try:
        damage_model(model)
    except ValidationError:
        raise ValueError(
            f"its calibration must hold {', '.join(DamageModel.model_fields)}"
        ) from None


@lru_cache(maxsize=64)
def damage_model(model: Model) -> DamageModel:
    """The regression in the model's card. Those from release 0.1 have none, and take ours."""
    is_early = model.card.input.shape == SPARSE_SHAPE
    card = read_card(SHIPPED / ENVELOPE_MODEL) if is_early else model.card
    return DamageModel.model_validate(card.calibration)


def diagnose(requests: Sequence[BearingRequest], model: Model) -> list[BearingDiagnosis]:
    """Answer each of `requests`, with one run of the network for them all."""
    return diagnose_with(_judge, requests, model)


def _ask_network(analyses: Sequence[Analysis | None], model: Model) -> list[dict[str, float]]:
    """The network's probability for each element of each analysis."""
    images = np.array([lay_out(analysis, model.card.input.shape) for analysis in analyses])
    # Rounded, so that the last bits of a batched matrix product change no answer.
    outputs = model.run(images).astype(np.float64).round(4).tolist()
    return [dict(zip(ELEMENTS, output, strict=True)) for output in outputs]


def _judge(batches: Sequence[Batch], model: Model) -> Iterator[BearingDiagnosis]:
    requests = [request for batch in batches for request in batch.requests]
    standards = [standard for batch in batches for standard in batch.records.standard]
    indicators = [one for batch in batches for one in indicators_by_row(batch.records)]
    obstacles = [coverage.obstacles(request) for request in requests]
    usable = [not found for found in obstacles]
    found = iter(analyse_all([*compress(standards, usable)], [*compress(requests, usable)]))
    analyses = [next(found) if is_usable else None for is_usable in usable]
    outputs = _ask_network(analyses, model)
    judged = list(map(partial(_judged, damage_model(model)), analyses, outputs))
    return map(_answer, requests, indicators, obstacles, judged, outputs)


def _judged(
    damage: DamageModel, analysis: Analysis | None, probabilities: dict[str, float]
) -> tuple[Analysis, Signs, Verdict] | None:
    if analysis is None:
        return None
    signs = measure_signs(analysis)
    return analysis, signs, decide(analysis, signs, damage, probabilities)


def _answer(
    request: BearingRequest,
    indicators: Indicators,
    obstacles: tuple[Notice, ...],
    judged: tuple[Analysis, Signs, Verdict] | None,
    probabilities: dict[str, float],
) -> BearingDiagnosis:
    label = max(probabilities, key=probabilities.__getitem__)
    answer = partial(
        BearingDiagnosis, label=label, probabilities=probabilities, indicators=indicators
    )
    if judged is None:
        return answer(
            fault="unknown",
            severity=None,
            confidence=None,
            explanation=obstacles[0].message,
            warnings=obstacles,
        )

    analysis, signs, verdict = judged
    named = verdict.named
    extent = severity.extent(analysis, named)
    found = report.evidence(analysis, verdict, extent, rms=indicators.rms)
    plots = (
        BearingPlots(envelope_spectrum=plot(analysis, named, found))
        if request.include_plots
        else None
    )
    shortfalls = coverage.shortfalls(request, analysis)
    unused = (coverage.NO_PULSES,) if request.has_tachometer and not request.pulses else ()
    if verdict.fault == "healthy" and shortfalls:
        verdict = replace(verdict, fault="unknown", reason="shortfall")
    is_short = verdict.reason == "shortfall"
    return answer(
        damage_probability=round(verdict.probability, 3),
        evidence=found,
        plots=plots,
        fault=verdict.fault,
        elements=tuple(element for element in ELEMENTS if element in named),
        severity=_severity(verdict, analysis, extent, request, indicators),
        confidence=_confidence(verdict, probabilities, has_bearing=analysis.has_bearing),
        explanation=shortfalls[0].message if is_short else wording.explain(verdict, signs, found),
        warnings=(*shortfalls, *unused, *wording.notices(verdict, analysis, found)),
    )


def _severity(
    verdict: Verdict,
    analysis: Analysis,
    extent: severity.Extent | None,
    request: BearingRequest,
    indicators: Indicators,
) -> Severity | None:
    if verdict.fault in ("healthy", "unknown"):
        return "none" if verdict.fault == "healthy" else None
    g = request.m_s2_per_unit and request.m_s2_per_unit / STANDARD_GRAVITY_M_S2
    return severity.grade(
        analysis,
        extent,
        elements=len(verdict.elements),
        rms_g=g and g * indicators.rms,
        peak_g=g and g * indicators.peak,
    )


def _confidence(
    verdict: Verdict, by_network: dict[str, float], *, has_bearing: bool
) -> float | None:
    """The chance of damage, or of none, times the network's for the elements named."""
    if verdict.fault == "unknown":
        return None
    if verdict.fault == "healthy":
        return round(1 - verdict.probability, 3)
    confidence = verdict.probability * min((by_network[e] for e in verdict.elements), default=1)
    return round(confidence if has_bearing else min(confidence, SUGGESTION_CONFIDENCE), 3)
