"""Which family of lines belongs to which element: strongest first, each line counted once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.bearing.envelope.combs import Comb, best_comb, read, sidebands_db
from app.bearing.envelope.evidence import Element
from app.bearing.envelope.gate import LINE_DB, MIN_HARMONICS
from app.bearing.envelope.pool import SLIP_TOLERANCE, LinePool
from app.bearing.envelope.survey import Survey
from app.samples import Float32

# Lines that fit no element have first claim when they are this much taller than any that do.
OUTSHINE_DB = 5.0
# A fault stirs up the other elements' lines too. A second fault has to come this close to the
# first, in the band where it shows best.
SECOND_FAULT_DB = 12.0
# An element's frequency this close to a shaft or mains line can't be told from it.
COINCIDENCE = 0.008
# Where two elements could claim one family, each 1% off its place costs a claim this much,
_MISFIT_DB = 0.5
# and its own sidebands add this share of their height.
_SIDEBAND_SHARE = 0.3
# A rolling element without sidebands is rarer than a race without, so its claim starts behind.
_BARE_BALL_DB = 1.5
_TIE_DB = 1.2
_CAGE_LEAD_DB = 3.0
_SAME_COMB_BINS = 1.0
_FIRST_THREE = np.array([1.0, 2.0, 3.0])


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The families of lines in one record.

    `combs` has each element's best, and `spacings` the rate in bins at which its defect passes
    through the load. `supported` elements pass the gate; `rival` has as good a claim as the first
    of them. `stray` is a clear family that fits no given order. `hidden` is an element whose
    frequency holds clear lines that are also the shaft's or the mains', and `crowded` one that
    has such lines nearby. `free_db` maps every line that is neither, and `heights_db` those still
    unclaimed when each element's turn came.
    """

    combs: dict[Element, Comb]
    spacings: dict[Element, float]
    heights_db: dict[Element, Float32]
    free_db: Float32
    supported: tuple[Element, ...] = ()
    rival: Element | None = None
    stray: Comb | None = None
    hidden: Element | None = None
    crowded: Element | None = None


def find_elements(pool: LinePool) -> Findings:
    """Give each family of lines to the element of the given bearing that it fits, or to none."""
    survey, free_db = pool.survey, pool.heights_db
    shaft_bins, cage_bins = survey.shaft.bins, survey.expected("cage")
    combs = {element: pool.comb(element) for element in survey.orders}
    spacings: dict[Element, float] = dict.fromkeys(combs, shaft_bins)
    spacings["rolling_element"] = cage_bins

    stray = pool.stray()
    outshone = stray is not None and _outshines(stray, combs)
    if stray and outshone:
        pool.claim(stray, shaft_bins)
        combs = {element: pool.comb(element) for element in combs}

    merits = {name: _merit_db(pool, name, comb, spacings[name]) for name, comb in combs.items()}
    heights_db = {}
    supported: list[Element] = []
    rival = None
    for element in _turns(pool, combs, merits):
        if supported and combs[element].score_db >= LINE_DB:
            first = supported[0]
            if _is_tie(combs[first], combs[element], merits[first] - merits[element]):
                rival = element
            combs[element] = pool.comb(element)
        heights_db[element] = pool.heights_db
        comb, earlier = combs[element], [combs[name] for name in supported]
        if not _passes(pool, element, comb) or (
            element == "cage" and "rolling_element" in supported
        ):
            continue
        if outshone and comb.score_db < pool.gate.clear_db:
            continue
        if all(_is_second_fault(pool, element, comb, other) for other in earlier):
            supported.append(element)
            pool.claim(comb, shaft_bins, cage_bins, halves=element == "rolling_element")
        elif element != "cage" and earlier[0].score_db < pool.gate.clear_db:
            rival = element
    locked = {} if supported or stray else dict(_locked_families(pool))
    hidden = (name for name, comb in locked.items() if _could_own(pool, name, comb, spacings[name]))
    return Findings(
        combs=combs,
        spacings=spacings,
        heights_db=heights_db,
        free_db=free_db,
        supported=tuple(supported),
        rival=rival,
        stray=stray if outshone or not supported else None,
        hidden=next(hidden, None),
        crowded=next(iter(locked), None),
    )


def _turns(
    pool: LinePool, combs: dict[Element, Comb], merits: dict[Element, float]
) -> list[Element]:
    """The order in which the elements claim lines.

    The cage comes last, since any fault shows at its rate too, unless its own blows are plainly
    the strongest: their high harmonics fall on every other element's frequency.
    """
    others = sorted((name for name in combs if name != "cage"), key=lambda name: -merits[name])
    leads = combs["cage"].score_db > max(combs[name].score_db for name in others) + _CAGE_LEAD_DB
    return (
        ["cage", *others] if leads and _passes(pool, "cage", combs["cage"]) else [*others, "cage"]
    )


def _outshines(stray: Comb, combs: dict[Element, Comb]) -> bool:
    # A rolling element that strikes only one race hard repeats at BSF itself.
    is_spin = abs(2 * stray.bins - combs["rolling_element"].bins) < 2 * _SAME_COMB_BINS
    return not is_spin and all(stray.score_db > c.score_db + OUTSHINE_DB for c in combs.values())


def _merit_db(pool: LinePool, element: Element, comb: Comb, spacing: float) -> float:
    """How good a claim the element has to the comb."""
    if comb.score_db < LINE_DB:
        return comb.score_db
    ratio = comb.bins / pool.survey.expected(element)
    # Where the speed is only stated, the comb's place is the better measure of it.
    spacing *= 1 if pool.survey.shaft.measured else ratio
    nearest_db = float(sidebands_db(pool.heights_db, comb, spacing)[:, 1:3].mean())
    merit_db = comb.score_db - _MISFIT_DB * 100 * abs(ratio - 1) + _SIDEBAND_SHARE * nearest_db
    return merit_db - (_BARE_BALL_DB if element == "rolling_element" else 0)


def _is_tie(first: Comb, other: Comb, lead_db: float) -> bool:
    return abs(first.bins - other.bins) < _SAME_COMB_BINS and lead_db < _TIE_DB


def _passes(pool: LinePool, element: Element, comb: Comb) -> bool:
    return (
        comb.score_db >= pool.needed_db(comb)
        and comb.harmonics >= MIN_HARMONICS
        and pool.has_fundamental(comb)
        and pool.stands_alone(element, comb)
        and (element != "cage" or pool.is_cage_knock(comb))
    )


def _is_second_fault(pool: LinePool, element: Element, comb: Comb, first: Comb) -> bool:
    own_db, first_db = (_depth_db(pool.survey, comb.row, lines.bins) for lines in (comb, first))
    if element == "cage":
        # Unequal rolling elements give any race's blows a pattern at the cage's rate.
        return comb.score_db >= pool.gate.clear_db and own_db >= first_db
    is_apart = abs(comb.bins / first.bins - 1) > SLIP_TOLERANCE
    return (
        is_apart
        and comb.score_db >= pool.gate.unpredicted_db
        and own_db >= first_db - SECOND_FAULT_DB
    )


def _depth_db(survey: Survey, row: int, bins: float) -> float:
    return float(read(survey.level_db, row, bins * _FIRST_THREE).mean())


def _locked_families(pool: LinePool) -> Iterator[tuple[Element, Comb]]:
    """Clear families within an element's slip that were put down to the shaft or the mains."""
    for element in pool.survey.orders:
        comb = best_comb(
            pool.all_db, centre=pool.survey.expected(element), tolerance=SLIP_TOLERANCE
        )
        is_clear = comb.score_db >= pool.gate.clear_db and pool.has_fundamental(comb)
        if is_clear and pool.stands_alone(element, comb):
            yield element, comb


def _could_own(pool: LinePool, element: Element, comb: Comb, spacing: float) -> bool:
    """Whether locked lines are right on the element's frequency, or have its sidebands."""
    survey = pool.survey
    return (
        not survey.shaft.measured
        or abs(comb.bins / survey.expected(element) - 1) < COINCIDENCE
        or bool(sidebands_db(pool.heights_db, comb, spacing)[:, 1:3].mean() >= LINE_DB)
    )
