"""With no bearing given: the element that a repeating order and its sidebands suggest."""

import numpy as np

from app.bearing.envelope.combs import Comb, read, sidebands_db
from app.bearing.envelope.evidence import Element
from app.bearing.envelope.findings import Findings
from app.bearing.envelope.gate import LINE_DB
from app.bearing.envelope.pool import LOWEST_STRIKE_ORDER, LinePool

# FTF is (1 - d/D cos a) / 2, and d/D lies between a few percent and a third.
CAGE_ORDERS = (0.32, 0.49)
# With seven elements or more, BPFI is over this and BPFO often under it.
LOWEST_BPFI = 4.2
# A defect that passes through the load zone has sidebands within this of its own lines. Any race
# fault has weak ones at the cage's rate, since no two elements are quite alike.
SHAFT_SIDEBAND_DB, CAGE_SIDEBAND_DB = 20.0, 10.0
_FIRST_THREE = np.array([1.0, 2.0, 3.0])


def suggest_element(pool: LinePool) -> Findings:
    """The clearest family off the shaft's harmonics, with its element if one fits."""
    shaft_bins = pool.survey.shaft.bins
    # A damaged rolling element shows at the cage's rate too, so faster families come first.
    stray = pool.stray(lowest_order=LOWEST_STRIKE_ORDER) or pool.stray()
    guess = _guess(pool, stray) if stray else None
    if stray is None or guess is None:
        return Findings(combs={}, spacings={}, heights_db={}, free_db=pool.heights_db, stray=stray)
    element, spacing = guess
    return Findings(
        combs={element: stray},
        spacings={element: spacing or shaft_bins},
        heights_db={element: pool.heights_db},
        free_db=pool.heights_db,
        supported=(element,),
        stray=stray,
    )


def _guess(pool: LinePool, comb: Comb) -> tuple[Element, float | None] | None:
    """The element, and its sidebands' spacing where that is not the shaft's."""
    shaft_bins = pool.survey.shaft.bins
    order = comb.bins / shaft_bins
    if CAGE_ORDERS[0] <= order <= CAGE_ORDERS[1]:
        return ("cage", None) if pool.is_cage_knock(comb) else None
    if order < LOWEST_STRIKE_ORDER:
        return None
    own_db = float(read(pool.heights_db, comb.row, comb.bins * _FIRST_THREE).mean())
    _, by_shaft_db = _best_sidebands(pool, comb, 1 - pool.tolerance, 1 + pool.tolerance)
    cage_bins, by_cage_db = _best_sidebands(pool, comb, *CAGE_ORDERS)
    if by_cage_db >= max(own_db - CAGE_SIDEBAND_DB, LINE_DB, by_shaft_db):
        return "rolling_element", cage_bins
    if by_shaft_db >= max(own_db - SHAFT_SIDEBAND_DB, LINE_DB) and order >= LOWEST_BPFI:
        return "inner_race", None
    return "outer_race", None


def _best_sidebands(pool: LinePool, comb: Comb, low: float, high: float) -> tuple[float, float]:
    """The spacing between two orders with the tallest sidebands, and their mean height."""
    shaft_bins = pool.survey.shaft.bins
    spacings = np.arange(low * shaft_bins, high * shaft_bins + 1)
    heights = sidebands_db(pool.heights_db, comb, spacings[:, None, None])
    # Under an even load the second sidebands can be the taller.
    means = np.maximum(heights[..., 1:3].mean(axis=(1, 2)), heights.mean(axis=(1, 2)))
    return float(spacings[means.argmax()]), float(means.max())
