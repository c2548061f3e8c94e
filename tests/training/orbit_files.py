"""Orbit files as a probe pair would record them."""

import numpy as np


def write_ellipse(path, ratio):
    """Twelve noisy revolutions of an ellipse, on a gap voltage."""
    angle = np.arange(800) * 2 * np.pi / 64.7
    noise = np.random.default_rng(round(1000 * ratio)).normal(0, 0.01, (800, 2))
    columns = np.column_stack((np.cos(angle), ratio * np.sin(angle))) + noise - 9
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, columns, delimiter=",", header="x,y", comments="", fmt="%.5f")
