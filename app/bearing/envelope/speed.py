"""The true shaft speed, from the shaft's own lines near the stated one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from app.bearing.envelope.peaks import Peaks

# The stated speed may be 5% off, whichever of the two that is reckoned from.
SPEED_TOLERANCE = 0.056
# Higher up, a fault's own lines and sidebands outnumber the shaft's.
SHAFT_HARMONICS = 4
# Noise passes this once in some 20,000 bins, and the search covers a few hundred.
SHAFT_LINE_DB = 10.0
# Past this height a line is certain, and a taller one is no likelier to be the shaft's.
_CERTAIN_DB = 30.0
# How far a harmonic may lie from its place, in bins and as a fraction of its frequency.
_SLACK_BINS = 0.5
_SLACK = 0.001
# A harmonic with a fault order this near is passed over: the line there may be the fault's.
_CROWDED = 0.04


@dataclass(frozen=True)
class Shaft:
    """Where once a revolution lies in the spectra, and the standard error of that, in bins."""

    bins: float
    error_bins: float
    measured: bool


def refine_shaft(
    peaks: Peaks, *, stated_bins: float, direct_row: int, fault_orders: Iterable[float]
) -> Shaft:
    """The measured shaft speed, or the stated one if no line stands near once a revolution.

    Each line near 1X is a candidate, and the one with the best harmonics wins, in the direct
    spectrum and the envelopes. Harmonics alone will not do: a fault at 3.05X would pass for 3X.
    """
    orders = peaks.position / stated_bins
    harmonic = np.rint(orders)
    near = (np.abs(orders - harmonic) <= SPEED_TOLERANCE * harmonic) & (harmonic <= SHAFT_HARMONICS)
    near &= peaks.height_db > SHAFT_LINE_DB
    for order in fault_orders:
        if round(order) > 2 and abs(order / round(order) - 1) < _CROWDED:
            near &= harmonic != round(order)
    lines, harmonic = peaks.where(near), harmonic[near]
    if not (harmonic == 1).any():
        return Shaft(stated_bins, SPEED_TOLERANCE * stated_bins, measured=False)
    implied = lines.position / harmonic
    # A weak line's position is uncertain by about its width over its amplitude.
    error = 10 ** (np.minimum(lines.height_db, _CERTAIN_DB) / -20)
    slack = (_SLACK_BINS + error) / harmonic + _SLACK * stated_bins
    first = harmonic == 1
    agrees = np.abs(implied - implied[first, None]) <= slack + error[first, None]
    votes = (np.minimum(lines.height_db, _CERTAIN_DB) - SHAFT_LINE_DB / 2) / harmonic
    # The envelopes all see the same modulation, so together they count as much as one spectrum.
    votes = np.where(lines.row == direct_row, votes, votes / max(direct_row / 2, 1))
    chosen = agrees[np.argmax(agrees @ votes)]
    # The median, weighted by precision, ignores a fault's sideband that strays among them.
    implied, precision = implied[chosen], (harmonic / error)[chosen]
    order = np.argsort(implied)
    weights = np.cumsum(precision[order])
    bins = implied[order[np.searchsorted(weights, weights[-1] / 2)]]
    return Shaft(float(bins), float(1 / precision.max()), measured=True)
