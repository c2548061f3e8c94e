"""What repeats exactly, and so is no bearing: the shaft, the supply and other known sources.

Each is found in the spectra, and divided out of the envelopes by its synchronous average. That
takes with it the sidebands that it puts on everything else.
"""

import math
from dataclasses import dataclass

import numpy as np

from rotordx.arrays import Float32
from rotordx.bearing.envelope.spectrum import PADDING, TIE, Spectra, nearest_to, read
from rotordx.dsp.statistics import columns, largest, running_max

# Noise passes this multiple of its floor in about one bin in 20,000, and less when averaged.
LINE_RATIO = 10.0
# A rate is refined by these harmonics.
_HARMONICS = np.arange(1, 25)
# An average spans at least this many revolutions, which tells 3.02X from 3X, and under twice that,
# over which a steady machine keeps its phase.
AVERAGED_TURNS = 64
# Each point goes to the nearest slot of the average. Interpolating would blunt sharp impacts.
SLOTS_PER_POINT = 1.5
_CANDIDATES = np.linspace(-1, 1, 41)


@dataclass(frozen=True)
class Source:
    """A rate in orders, to within `tolerance` of itself."""

    order: float
    tolerance: float


@dataclass(frozen=True)
class Locked:
    """A source as it was found, with the order and the depth of its tallest envelope line."""

    order: float
    tallest_order: float
    depth: float


def refine(source: Source, spectra: Spectra) -> float:
    """The order within the source's tolerance whose harmonics stand highest."""
    orders = source.order * (1 + source.tolerance * _CANDIDATES)
    bins = (_HARMONICS * spectra.bins_per_order)[:, None] * orders
    bins = bins[bins[:, -1] < spectra.ratio.shape[1] - 1]
    whole = bins.astype(np.intp)
    below, above = columns(spectra.ratio, whole), columns(spectra.ratio, whole + 1)
    lines = np.square(
        np.log1p((below + (above - below) * (bins - whole).astype(np.float32)) / LINE_RATIO)
    )
    return float(orders[(lines[:-1].max(axis=0) + lines[-1]).sum(axis=0).argmax()])


def find(source: Source, spectra: Spectra) -> Locked | None:
    """The source's lines, if they stand out and are not the skirts of another family's."""
    bins = source.order * spectra.bins_per_order
    if 1.1 * bins + PADDING >= spectra.power.shape[1]:
        return None
    nearest = round(bins)
    near = slice(max(nearest - PADDING, 0), nearest + PADDING + 1)
    if spectra.ratio[:, near].max() < LINE_RATIO:
        return None
    order = refine(Source(source.order, 2 * source.tolerance), spectra)
    is_within = abs(order / source.order - 1) < source.tolerance * (1 + TIE)
    return lines_of(order, spectra) if is_within else None


def lines_of(order: float, spectra: Spectra) -> Locked:
    """The tallest envelope line among the harmonics of `order`."""
    bins = order * spectra.bins_per_order * _HARMONICS
    excess = (read(spectra.power[:-1], bins) - LINE_RATIO * read(spectra.floor[:-1], bins)).max(
        axis=0
    )
    return Locked(order, order * (1 + int(excess.argmax())), math.sqrt(max(largest(excess), 0)))


def remove(rows: Float32, *, points_per_turn: float, order: float) -> tuple[Float32, Float32]:
    """`rows` without what repeats `order` times a turn, and that part itself."""
    points = rows.shape[1]
    blocks = max(int(points / (AVERAGED_TURNS * points_per_turn)), 1)
    slots = math.ceil(SLOTS_PER_POINT * points_per_turn / order - TIE)
    index = np.arange(points)
    slot = nearest_to(index * (order * slots / points_per_turn))
    slot += slots * ((index * blocks // points if blocks > 1 else 0) - slot // slots)
    # `np.bincount` takes twice as long.
    counts, sums = np.zeros(blocks * slots), np.zeros((len(rows), blocks * slots))
    np.add.at(counts, slot, 1.0)
    for total, row in zip(sums, rows, strict=True):
        np.add.at(total, slot, row.astype(np.float64))
    average = (sums / np.maximum(counts, 1)).astype(np.float32)
    repeated = columns(average, slot)
    rest = rows - repeated
    # By its neighbours too, or an impact that comes a slot early would be left standing.
    rest[:-1] /= columns(np.maximum(running_max(average[:-1], 1), 1), slot)
    rest[:-1] += 1
    return rest, repeated
