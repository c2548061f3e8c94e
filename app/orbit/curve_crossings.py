"""Where a closed curve crosses itself, and the two rings that a single crossing makes."""

from dataclasses import dataclass

import cv2
import numpy as np

from app.orbit.curve import Curve, Points, Reals, as_pairs, sample_at

# Crossings are sought on a polygon of at most this many sides, so the work is bounded.
SIDES = 112
# A loop shorter than this, in radii, is a cusp. A limacon's loop at F = 0.1 is four times as long.
MIN_LOOP_LENGTH = 0.004
# No count past this one changes what the curve can be.
MANY = 4

_SHARES = np.arange(SIDES) / SIDES


@dataclass(frozen=True)
class Crossing:
    """The two fractional indices, in rising order, at which a curve passes through `point`."""

    point: complex
    first: float
    second: float


@dataclass(frozen=True)
class Ring:
    """A closed polygon. `area` is positive if it runs anticlockwise."""

    points: Points
    area: float
    centroid: complex


def ring(points: Points) -> Ring:
    """The polygon through `points`, with its area and area centroid."""
    start = points.item(0)
    # OpenCV takes areas under 1e-7 for zero, so a small ring is magnified.
    zoom = 1000.0
    pairs = as_pairs((points - start) * zoom)
    moments = cv2.moments(pairs)
    centroid = complex(moments["m10"], moments["m01"]) / (moments["m00"] or 1)
    return Ring(points, cv2.contourArea(pairs, oriented=True) / zoom**2, start + centroid / zoom)


def split_rings(curve: Curve, crossing: Crossing) -> tuple[Ring, Ring]:
    """The rings on either side of `crossing`, the smaller area first."""
    start, end = int(crossing.first) + 1, int(crossing.second) + 1
    points, knot = curve.points, [crossing.point]
    one = ring(np.concatenate((knot, points[start:end])))
    other = ring(np.concatenate((knot, points[end:], points[:start])))
    return (one, other) if abs(one.area) < abs(other.area) else (other, one)


def find_crossings(curve: Curve, *, turns: Reals) -> list[Crossing]:
    """Up to `MANY` self-crossings. `turns` is the size of the turn at each point, in radians."""
    distance = np.abs(curve.steps).cumsum()
    # Corners go by turning as well as by length, so that the smallest loop gets several.
    effort = distance + turns.cumsum() * 0.5
    corners = effort.searchsorted(_SHARES * effort[-1])
    corners = np.concatenate((corners[:1], corners[1:][corners[1:] > corners[:-1]], corners[:1]))
    polygon = curve.points[corners]
    normals = (polygon[1:] - polygon[:-1]) * 1j
    offsets = (normals.conj() * polygon[:-1]).real + 1e-12
    left = normals.view(float).reshape(-1, 2) @ polygon.view(float).reshape(-1, 2).T
    left = left > offsets[:, None]
    straddles = left[:, 1:] != left[:, :-1]
    sides = len(normals)

    found: list[Crossing] = []
    for pair in (straddles & straddles.T).ravel().nonzero()[0].tolist():
        one, other = divmod(pair, sides)
        if not 1 < other - one < sides - 1:
            continue
        crossing = _refine(curve, corners.item(one), corners.item(other))
        if crossing is None or any(_same(crossing, known) for known in found):
            continue
        loop = distance.item(int(crossing.second)) - distance.item(int(crossing.first))
        if MIN_LOOP_LENGTH < loop < distance.item(-1) - MIN_LOOP_LENGTH:
            found.append(crossing)
            if len(found) == MANY:
                break
    return found


def _same(one: Crossing, other: Crossing) -> bool:
    return abs(one.first - other.first) + abs(one.second - other.second) < 1


def _refine(curve: Curve, first: float, second: float) -> Crossing | None:
    """Newton's method from two indices near a crossing. None if the curve only comes close."""
    count = len(curve.points)
    for _ in range(12):
        point = sample_at(curve.points, first)
        gap = sample_at(curve.points, second) - point
        if abs(gap) < 1e-9:
            first, second = sorted((first % count % count, second % count % count))
            return Crossing(point, first, second)
        one = curve.steps.item(int(first // 1) % count).conjugate()
        other = curve.steps.item(int(second // 1) % count)
        determinant = (one * other).imag
        if abs(determinant) < 1e-18:
            return None
        # A shallow crossing can throw the first step far past the answer.
        reach = count / 32
        first += min(max((gap.conjugate() * other).imag / determinant, -reach), reach)
        second += min(max(-(one * gap).imag / determinant, -reach), reach)
    return None
