"""A closed curve's shape, named by the network and graded by its measured indicator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rotordx.arrays import Float32
from rotordx.inference.model import Model
from rotordx.orbit.shape.curve import Curve
from rotordx.orbit.shape.form import flaw_of, is_defined
from rotordx.orbit.shape.image import IMAGE_SHAPE, orbit_image
from rotordx.orbit.shape.indicators import Construction, Geometry, geometries_of
from rotordx.orbit.shape.table import (
    CLASS_NAMES,
    CLASSES,
    SHAPES,
    TABLE,
    Grade,
    Indicators,
    Shape,
    ShapeFault,
)

# The confidence in a shape that the geometry shows and the network doubts: one witness of two.
DISPUTED_CONFIDENCE = 0.5
# Where the network's first choice can't be, the next counts from this share of its probability.
MIN_BELIEF_SHARE = 0.01
NOT_BORNE_OUT = "looks most like one, but lacks its loop, bend or like petals"


@dataclass(frozen=True, kw_only=True)
class ShapeReading:
    """What one curve is. `label` and `probabilities` are the network's own, whatever the verdict.

    `construction` is that of the shape's indicator, in the coordinates that the curve came in.
    `image` is 32 x 32, from 0 to 1. `reason` is one sentence, and `band` a clause for the grade.
    """

    shape: Shape | Literal["unknown"] = "unknown"
    shape_severity: Grade | None = None
    fault: ShapeFault | Literal["unknown"] = "unknown"
    confidence: float | None = None
    label: str
    probabilities: dict[str, float]
    indicators: Indicators
    construction: Construction | None = None
    image: Float32
    reason: str
    band: str = ""


def check_model(model: Model) -> None:
    """Raise ValueError unless `model` maps the orbit image to the 15 classes."""
    if model.card.input.shape != IMAGE_SHAPE:
        raise ValueError(f"an orbit model's input must have the shape {IMAGE_SHAPE}")
    if sorted(model.class_names) != sorted(CLASS_NAMES):
        raise ValueError(f"an orbit model's classes must be {', '.join(CLASS_NAMES)}")


def read_shapes(curves: Sequence[Curve | None], model: Model) -> list[ShapeReading]:
    """Read each curve, with one run of `model` for them all."""
    if not curves:
        return []
    geometries = geometries_of(curves)
    images = np.zeros((len(curves), *IMAGE_SHAPE), np.float32)
    for image, geometry in zip(images, geometries, strict=True):
        if geometry:
            image[:] = orbit_image(geometry)
    outputs = model.run(images).tolist()
    return [
        _reading(geometry, image[..., 0], dict(zip(model.class_names, output, strict=True)))
        for geometry, image, output in zip(geometries, images, outputs, strict=True)
    ]


def _reading(
    geometry: Geometry | None, image: Float32, probabilities: dict[str, float]
) -> ShapeReading:
    label = max(probabilities, key=probabilities.__getitem__)
    indicators = geometry.indicators if geometry else Indicators()
    belief = dict.fromkeys(SHAPES, 0.0)
    for name, (named, _) in zip(CLASS_NAMES, CLASSES, strict=True):
        belief[named] += probabilities[name]
    shape = _likeliest(belief, geometry) if geometry else None
    flaw = flaw_of(geometry, shape) if geometry else "is a point or a straight line"
    if geometry is None or shape is None or flaw:
        return ShapeReading(
            label=label,
            probabilities=probabilities,
            indicators=indicators,
            image=image,
            reason=f"The orbit is none of the five shapes: it {flaw or NOT_BORNE_OUT}.",
        )
    row = TABLE[shape]
    measure = geometry.measures[row.indicator]
    grade = row.grade(measure.value)
    _, low, high, _ = row.edges
    band = {"serious": f"under {low}", "medium": f"{low} to {high}", "slight": f"{high} or more"}
    figure = f"{measure.value:.1f} degrees" if row.indicator == "Arg" else f"{measure.value:.3f}"
    return ShapeReading(
        shape=shape,
        shape_severity=grade,
        fault=row.fault,
        confidence=min(max(belief[shape], DISPUTED_CONFIDENCE), 1.0),
        label=label,
        probabilities=probabilities,
        indicators=indicators,
        construction=_restore(measure.construction, geometry.curve),
        image=image,
        reason=f"The orbit is {row.noun} with {row.meaning} {row.indicator} = {figure}.",
        band=f"its {row.indicator} is in the {grade} band ({band[grade]})",
    )


def _likeliest(belief: dict[Shape, float], geometry: Geometry) -> Shape | None:
    """The network's choice among the shapes whose indicator means something on this curve."""
    ranked = sorted(belief, key=belief.__getitem__, reverse=True)
    for shape in ranked:
        believed = belief[shape] >= MIN_BELIEF_SHARE * belief[ranked[0]]
        # The small ring of an 8 can be too small for the image, which then shows a plain outline.
        hidden = shape in ("outer_8", "inner_8") and ranked[0] in ("ellipse", "banana")
        if (believed or hidden) and is_defined(shape, geometry):
            return shape
    return None


def _restore(construction: Construction, curve: Curve) -> Construction:
    return Construction(
        {name: curve.restore(point) for name, point in construction.points.items()},
        tuple((curve.restore(start), curve.restore(end)) for start, end in construction.lines),
        None if construction.radius is None else construction.radius * curve.scale,
    )
