"""The network's input: strips of the envelope's order spectrum, laid out alike for any bearing."""

import numpy as np

from rotordx.arrays import Float32, Float64
from rotordx.bearing.envelope.analysis import Analysis
from rotordx.bearing.envelope.combs import Strike
from rotordx.bearing.envelope.lines import HARMONICS
from rotordx.bearing.envelope.spectrum import PADDING, read
from rotordx.bearing.evidence import ELEMENTS, Element

# The strips of one harmonic: its lower sideband, itself, its upper sideband, and the gap after it.
_SIDES, _GAPS = np.array([-1, 0, 1, 0]), np.array([0, 0, 0, 0.5])
_COLUMN_BINS = PADDING * np.arange(-3.0, 4)
# Each row's order, in the element's own and in its sidebands' spacing. The cage has no sidebands,
# so its strips run on through its first fifteen harmonics.
_MULTIPLES = np.add.outer(HARMONICS, _GAPS).reshape(-1, 1)
_CAGE_MULTIPLES = np.add.outer(3 * HARMONICS - 1, _GAPS).reshape(-1, 1)
_SPACINGS = np.tile(_SIDES, HARMONICS.size).reshape(-1, 1).astype(float)
INPUT_SHAPE = (HARMONICS.size * _SIDES.size, _COLUMN_BINS.size, len(ELEMENTS))
INPUT_DESCRIPTION = (
    "The envelope spectrum over its floor, 20 dB to the unit. Rows: for each of 5 harmonics of an "
    "element's fault order, the lower sideband, the harmonic, the upper sideband and the midpoint "
    "to the next. Columns: steps of 1/32 order about each. Channels: outer race, inner race, "
    "rolling element and cage."
)
# Models from release 0.1 read one value a line, out to the second sidebands, in two channels each.
_SPARSE_SIDES = np.linspace(-2, 2, 9)
SPARSE_SHAPE = (HARMONICS.size, _SPARSE_SIDES.size, 2 * len(ELEMENTS))
_UNIT_DB, _TALLEST = 20.0, 2.0


def lay_out(analysis: Analysis | None, shape: tuple[int, ...] = INPUT_SHAPE) -> Float32:
    """The image of `analysis`, in either shape. It is blank where nothing was measured."""
    ratios = np.zeros(shape, np.float32)
    if analysis is None:
        return ratios
    spectra, each = analysis.spectra, shape[2] // len(ELEMENTS)
    bins_of = _strips if shape == INPUT_SHAPE else _sparse
    for element, comb in analysis.combs.elements.items():
        strike = Strike(comb.order, analysis.strikes[element].spacing)
        bins, first = (
            bins_of(element, strike, spectra.bins_per_order),
            each * ELEMENTS.index(element),
        )
        ratio = read(spectra.ratio[comb.row], bins)
        ratios[..., first : first + each] = ratio[..., None]
    return np.minimum(np.log10(np.maximum(ratios, 1)) * (10 / _UNIT_DB), _TALLEST)


def _strips(element: Element, strike: Strike, bins_per_order: float) -> Float64:
    multiples = _CAGE_MULTIPLES if element == "cage" else _MULTIPLES
    orders = strike.order * multiples + strike.spacing * _SPACINGS
    return orders * bins_per_order + _COLUMN_BINS


def _sparse(element: Element, strike: Strike, bins_per_order: float) -> Float64:
    spacing = 2 * strike.order if element == "cage" else strike.spacing
    return (strike.order * HARMONICS[:, None] + spacing * _SPARSE_SIDES) * bins_per_order
