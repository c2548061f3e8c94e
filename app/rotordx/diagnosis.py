"""What every diagnosis has, whichever signal it came from."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["none", "slight", "medium", "serious"]
SEVERITIES: tuple[Severity, ...] = ("none", "slight", "medium", "serious")
SLIGHT, MEDIUM, SERIOUS = 1, 2, 3
SeverityBasis = Literal["shape", "amplitude"]
Zone = Literal["A", "B", "C", "D"]
ZONES: tuple[Zone, ...] = ("A", "B", "C", "D")


@dataclass(frozen=True)
class Notice:
    """Something the analyst should know before acting on the verdict."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """A verdict and its grounds. `severity` and `confidence` are null with `unknown`."""

    fault: str
    severity: Severity | None
    confidence: float | None
    label: str
    probabilities: dict[str, float]
    explanation: str
    warnings: tuple[Notice, ...] = ()
