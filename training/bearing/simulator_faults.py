"""Localised defects as trains of blows, after McFadden and Smith's model with random slip.

A defect is struck at its element's fault frequency. Its force follows the load it passes through,
which turns with the shaft for an inner race and with the cage for a rolling element.
"""

import math
from dataclasses import dataclass

import numpy as np

from app.bearing.envelope.evidence import Element
from app.bearing.geometry import FaultOrders
from training.bearing.simulator_rotor import Float64, Resonance, Rotor, ring


@dataclass(frozen=True, kw_only=True)
class Defect:
    """One damaged element, and how regularly it is struck."""

    element: Element
    resonance: Resonance
    # The fraction by which the cage runs slower than its geometry says.
    slip: float = 0.003
    # Standard deviations, in periods: of each blow about its place, and of each interval, which
    # accumulates and so smears the higher harmonics.
    jitter: float = 0.005
    drift: float = 0.002
    # 0 for a load that is even all round, 1 for one that bears on half the ring.
    load_modulation: float = 0.8
    # How far the force follows the shaft besides, as under unbalance.
    shaft_modulation: float = 0.0
    # Standard deviation of the logarithm of each blow's force.
    scatter: float = 0.1
    # A rolling element strikes each race in turn, and one of them is farther from the sensor.
    far_race_force: float = 0.7


def strike_orders(element: Element, orders: FaultOrders, *, slip: float) -> tuple[float, float]:
    """Blows per shaft revolution, and passes through the load zone per shaft revolution."""
    grip = 1 - slip
    return {
        "outer_race": (orders.bpfo * grip, 0.0),
        "inner_race": (orders.bpfi + orders.bpfo * slip, 1.0),
        "rolling_element": (2 * orders.bsf * grip, orders.ftf * grip),
        "cage": (orders.ftf * grip, 0.0),
    }[element]


def blows(
    rng: np.random.Generator, rotor: Rotor, defect: Defect, *, order: float, load_order: float
) -> Float64:
    """The vibration of `defect` struck `order` times a revolution."""
    count = math.ceil(order * rotor.turns[-1] * 1.05) + 2
    periods = np.cumsum(1 + defect.drift * rng.standard_normal(count)) - rng.uniform(0, 1)
    turns = (periods + defect.jitter * rng.standard_normal(count)) / order
    forces = np.exp(defect.scatter * rng.standard_normal(count))
    forces *= 1 + defect.shaft_modulation * np.cos(math.tau * (turns + rng.random()))
    if load_order:
        angle = math.tau * (load_order * turns + rng.random())
        forces *= np.maximum(1 - defect.load_modulation * (1 - np.cos(angle)), 0) ** 1.1
    if defect.element == "rolling_element":
        forces[::2] *= defect.far_race_force
    return ring(rotor, rotor.times_at(turns), forces, defect.resonance)


def defect_vibration(
    rng: np.random.Generator, rotor: Rotor, defect: Defect, orders: FaultOrders
) -> Float64:
    """The vibration of `defect` in a bearing of these fault orders, with blows of about 1."""
    order, load_order = strike_orders(defect.element, orders, slip=defect.slip)
    return blows(rng, rotor, defect, order=order, load_order=load_order)
