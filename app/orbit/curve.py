"""One trip round an orbit, however it was sampled, as a dense smooth curve with its curvature."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
Number = TypeVar("Number", np.float64, np.complex128)

MIN_SAMPLES = 5
# Enough points that the fastest harmonic is finely drawn, and few enough to bound the work.
POINTS_PER_CYCLE = 24
MIN_POINTS, MAX_POINTS = 256, 2048
# A harmonic's share of the curvature is its amplitude times its order squared. Below the first
# figure it is dropped. Above the second, near the Nyquist order, the series would ring.
NEGLIGIBLE_BENDING = 1e-3
RINGING_BENDING = 0.03
# What float32 samples leave in every harmonic of a curve of radius 1.
ROUNDING_FLOOR = 1e-7
# Noise scatters points across the path as much as along it. Uneven spacing and corners don't.
MIN_ACROSS_SHARE = 0.2
# Spline knots closer than this, in radii, would turn rounding into curvature.
MIN_KNOT_SPACING = 2e-3


@dataclass(frozen=True)
class Curve:
    """A closed curve of radius about 1. The last point joins the first.

    `curvature` is positive where the path turns left, and `steps` lead from each point to the next.
    """

    points: Points
    velocity: Points
    curvature: Reals
    steps: Points
    origin: complex
    scale: float

    def restore(self, point: complex) -> complex:
        """`point` in the coordinates that the samples came in."""
        return self.origin + self.scale * point


def smooth_curve(samples: Points) -> Curve | None:
    """The curve through `samples` (x + iy), less any white noise. None if they draw no curve."""
    if len(samples) < MIN_SAMPLES:
        return None
    samples = np.asarray(samples, np.complex128)
    origin = complex(samples.sum()) / len(samples)
    path = samples - origin
    scale = float(np.abs(path).max())
    if not 0 < scale < np.inf:
        return None
    path *= 1 / scale
    if abs(path[-1] - path[0]) < 0.25 * min(abs(path[1] - path[0]), abs(path[-1] - path[-2])):
        path = path[:-1]  # the first point, repeated to close the curve

    motion = _series(path)
    if motion is None:
        motion = _spline(path)
    points, velocity, acceleration = motion
    speed = np.abs(velocity) + 1e-12
    curvature = (velocity.conj() * acceleration).imag / (speed * speed * speed)
    return Curve(points, velocity, curvature, following(points) - points, origin, scale)


def following(values: NDArray[Number]) -> NDArray[Number]:
    """Each value's successor round the curve. `np.roll` takes five times as long."""
    return np.concatenate((values[1:], values[:1]))


def sample_at(values: Points, position: float) -> complex:
    """`values` at a fractional index, round the curve."""
    index, part = divmod(position, 1)
    here, there = values.item(int(index) % len(values)), values.item(int(index + 1) % len(values))
    return here + part * (there - here)


def as_pairs(points: Points) -> NDArray[np.float32]:
    """`points` as the rows of x and y that OpenCV takes."""
    return points.astype(np.complex64).view(np.float32).reshape(-1, 2)


def _series(path: Points) -> Points | None:
    """Position, velocity and acceleration from the Fourier series. None where it would ring."""
    count = len(path)
    top = min((count - 1) // 2, MAX_POINTS // 2 - 1)
    orders, least_amplitude, noise_margin = _harmonics(top)
    amplitudes = fft.fft(path, norm="forward")[orders]
    sizes = np.abs(amplitudes)
    kept = sizes > least_amplitude
    edge = max(top // 4, 1)
    if max(sizes[:edge].max(), sizes[-edge:].max()) > max(RINGING_BENDING / top**2, ROUNDING_FLOOR):
        tail = np.concatenate((sizes[: 2 * edge], sizes[-2 * edge :]))
        noise_power = _median(tail) ** 2 / np.log(2)
        if _across_variance(path) < MIN_ACROSS_SHARE * noise_power * count / 2:
            return None
        kept &= sizes * sizes > noise_margin * noise_power
    kept[top - 1 : top + 2] = True
    orders, amplitudes = orders[kept], amplitudes[kept]
    wanted = POINTS_PER_CYCLE * max(-orders.item(0), orders.item(-1))
    spectra = np.zeros((3, min(max(1 << wanted.bit_length(), MIN_POINTS), MAX_POINTS)), complex)
    spectra[0, orders] = amplitudes
    spectra[1, orders] = amplitudes = amplitudes * (1j * orders)
    spectra[2, orders] = amplitudes * (1j * orders)
    return fft.ifft(spectra, norm="forward", overwrite_x=True)


@lru_cache(maxsize=32)
def _harmonics(top: int) -> tuple[NDArray[np.intp], Reals, Reals]:
    """Orders -top to top, the least amplitude that matters in each, and its margin over noise.

    A stray harmonic bends the curve by its order squared, so the margin rises with the order.
    Noise passes it at any order above 10 on about one curve in a thousand.
    """
    orders = np.arange(-top, top + 1)
    least = np.maximum(NEGLIGIBLE_BENDING / np.maximum(orders**2, 100), ROUNDING_FLOOR)
    return orders, least, 2 + 3 * np.log1p(np.abs(orders))


def _across_variance(path: Points) -> float:
    """The variance of the points' scatter across the path, unmoved by a few corners."""
    near = path[3:-1] + path[1:-3]
    fourth_difference = path[4:] + path[:-4] - 4 * near + 6 * path[2:-2]
    if not len(fourth_difference):
        return np.inf
    heading = path[3:-1] - path[1:-3]
    lengths = np.abs(heading)
    if _median(lengths) == 0:
        return np.inf  # a staircase of converter steps, which is noise too
    across = np.abs((fourth_difference * heading.conj()).imag) / (lengths + 1e-300)
    # The difference multiplies a variance by 70, and a normal's median size is 0.6745 sigma.
    return (_median(across) / 0.6745) ** 2 / 70


def _median(values: Reals) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _spline(path: Points) -> Points:
    """Position, velocity and acceleration from a spline, which takes no account of timing."""
    from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

    closed = np.append(path, path[0])
    distance = np.concatenate(([0], np.abs(np.diff(closed)).cumsum()))
    spacing = max(MIN_KNOT_SPACING, distance[-1] / MAX_POINTS)
    knots = np.flatnonzero(np.diff(distance // spacing, prepend=-1))
    knots[-1] = len(path)
    spline = CubicSpline(distance[knots], closed[knots], bc_type="periodic")
    per_span = -(-MAX_POINTS // 2 // (len(knots) - 1))
    at = np.interp(np.arange(0, len(knots) - 1, 1 / per_span), np.arange(len(knots)), spline.x)
    return np.stack([spline(at, derivative) for derivative in range(3)])
