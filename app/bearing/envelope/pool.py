"""The lines of a survey that no family has claimed yet, and the searches among them."""

from dataclasses import replace

import numpy as np

from app.bearing.envelope.combs import (
    Comb,
    best_comb,
    best_free_comb,
    columns,
    comb_at,
    finer_division,
    read,
)
from app.bearing.envelope.evidence import Element
from app.bearing.envelope.gate import MIN_HARMONICS, Gate
from app.bearing.envelope.peaks import tolerance_bins
from app.bearing.envelope.speed import SPEED_TOLERANCE
from app.bearing.envelope.survey import Survey

# Slip, and a contact angle that changes with the load, move a fault frequency by 1 to 2%.
SLIP_TOLERANCE = 0.023
# No cage turns slower than this, so neither does anything else in a bearing.
LOWEST_ORDER = 0.28
# Blows at the cage's slow rate have dozens of harmonics. A swell has lost this much by the fifth.
CAGE_ROLL_OFF_DB = 10.0
_HIGHER_HARMONICS = np.arange(5.0, 12.0)
_ODD_HALVES = np.array([0.5, 1.5, 2.5])
# Teeth any closer than this run together.
_FINEST_BINS = 5.0
_CLAIMED_SIDEBANDS = np.arange(-4, 5)


class LinePool:
    """Maps of line height: `heights_db` has the free lines, `all_db` every line.

    Lines locked to the shaft or the mains are never free.
    """

    def __init__(self, survey: Survey, gate: Gate) -> None:
        self.survey, self.gate = survey, gate
        peaks, shaft = survey.peaks, survey.shaft
        over_beats = np.clip(peaks.level_db - gate.beat_depth_db, 0, peaks.height_db)
        weighed = replace(peaks, height_db=np.where(peaks.row % 2, peaks.height_db, over_beats))
        self.all_db = weighed.raster(survey.level_db.shape)
        self._free = weighed.where(~survey.locked)
        self.heights_db = self._free.raster(survey.level_db.shape)
        np.maximum(self.heights_db[1::2], survey.humps_db, out=self.heights_db[1::2])
        self._lowest = max(LOWEST_ORDER * shaft.bins, _FINEST_BINS)
        self.tolerance = SLIP_TOLERANCE + min(shaft.error_bins / shaft.bins, SPEED_TOLERANCE)

    def comb(self, element: Element) -> Comb:
        """The element's best comb of free lines."""
        centre = self.survey.expected(element)
        return best_comb(self.heights_db, centre=centre, tolerance=self.tolerance)

    def stray(self, *, lowest_order: float = 0.0) -> Comb | None:
        """The best clear family at any spacing, traced down to its fundamental."""
        lowest = max(self._lowest, lowest_order * self.survey.shaft.bins)
        comb = best_free_comb(self.heights_db, self._free, lowest=lowest)
        if comb is None or comb.score_db < self.gate.clear_db or comb.harmonics <= MIN_HARMONICS:
            return None
        division = finer_division(self.all_db, comb, lowest=self._lowest)
        finest = comb_at(self.heights_db, comb.row, comb.bins / division)
        odd_db = read(self.heights_db, comb.row, finest.bins * _ODD_HALVES).min()
        if finest.bins >= 2 * lowest and odd_db >= self.gate.clear_db:
            finest = comb_at(self.heights_db, comb.row, finest.bins / 2)
        # What is left of a comb whose other teeth are the shaft's is the shaft's too.
        return finest if finest.harmonics >= MIN_HARMONICS else None

    def stands_alone(self, element: Element, comb: Comb) -> bool:
        """Whether the comb is a family of its own, and not some teeth of a finer one."""
        # A rolling element's two blows differ, which puts lines half-way, at BSF.
        first = 3 if element == "rolling_element" else 2
        return finer_division(self.all_db, comb, lowest=self._lowest, first=first) == 1

    def is_cage_knock(self, comb: Comb) -> bool:
        """Whether lines at the cage's rate are blows. Sound bearings swell and fade at it too."""
        higher = columns(comb.bins * _HIGHER_HARMONICS, self.heights_db.shape[1])
        median_db = np.sort(self.heights_db[:, higher])[:, higher.size // 2].max()
        return bool(median_db >= max(self.gate.score_db, comb.score_db - CAGE_ROLL_OFF_DB))

    def claim(self, bins: float, spacings: tuple[float, ...]) -> None:
        """Take away the harmonics of `bins`, their sidebands at `spacings`, and all humps."""
        position = self._free.position
        turns = (position - np.outer(spacings, _CLAIMED_SIDEBANDS).reshape(-1, 1)) / bins
        misses = np.abs(turns - np.maximum(np.rint(turns), 1)).min(axis=0) * bins
        self._free = self._free.where(misses > tolerance_bins(position))
        self.heights_db = self._free.raster(self.heights_db.shape)
