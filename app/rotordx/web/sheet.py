"""A result as the page shows it. The page's scripts only lay this out."""

from dataclasses import dataclass
from typing import Any

from rotordx.advice import NO_FAULT, action
from rotordx.fields import Fields
from rotordx.kinds import KIND_OF_REQUEST
from rotordx.plots.chart import Chart, Picture
from rotordx.plots.diagnosis import charts_of
from rotordx.plots.units import shown_length, symbol
from rotordx.results import BearingResult, OrbitResult, Result
from rotordx.web.bearing_sheet import bearing_sections, bearing_verdict
from rotordx.web.orbit_sheet import orbit_sections, orbit_verdict
from rotordx.web.sections import Section, Verdict
from rotordx.web.wording import chance


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """`used` has each option as the diagnosis got it, after the file and the server had a say.

    A channel that it did not get is there too, as None.
    """

    verdict: Verdict
    confidence: str
    action: str
    charts: tuple[Chart | Picture, ...]
    sections: tuple[Section, ...]
    used: dict[str, Any]


def for_page(result: Result, request: Fields) -> dict[str, Any]:
    """The response, with a `sheet` in place of its `plots`."""
    kind = KIND_OF_REQUEST[type(request)]
    used = {name: getattr(request, name) for name in kind.options.model_fields}
    used["measured_at"] = result.measured_at
    used |= {f"{name}_channel": None for name in kind.interleaved if getattr(request, name) is None}
    cause: str = result.fault
    if isinstance(result, OrbitResult):
        length = shown_length(result.amplitude.unit, used["unit"])
        verdict, sections = orbit_verdict(result, length), orbit_sections(result, length)
    else:
        assert isinstance(result, BearingResult)
        verdict, sections = bearing_verdict(result), bearing_sections(result, symbol(used["unit"]))
        if result.machine_findings and cause in NO_FAULT:
            cause = result.machine_findings[0].code
    sheet = Sheet(
        verdict=verdict,
        confidence=chance(result.confidence),
        action=action(cause, verdict.severity),
        charts=charts_of(result, unit=used["unit"]) if result.plots else (),
        sections=tuple(sections),
        used=used,
    )
    return vars(result) | {"plots": None, "sheet": sheet}
