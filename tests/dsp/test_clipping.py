import itertools

import numpy as np
import pytest

from rotordx.dsp.clipping import clipped_share

NOISE = np.random.default_rng(0).normal(size=8192)


def wave(period, third=0.0):
    turn = 2 * np.pi * np.arange(NOISE.size) / period + 0.3
    return np.sin(turn) + third * np.sin(3 * turn)


def share(samples, step=None):
    samples = np.float32(samples if step is None else (samples / step).round() * step)
    return clipped_share(samples, rails=(samples.min(), samples.max()))


@pytest.mark.parametrize("step", [None, 0.002, 0.01])
@pytest.mark.parametrize("period", [32, 61.7, 128, 1000])
@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_clipped_wave_gives_the_share_that_was_cut(period, noise, step):
    whole = wave(period) + noise * NOISE
    assert share(whole.clip(max=0.7), step) == pytest.approx(np.mean(whole > 0.7), abs=0.02)


def test_clipped_noise_is_found_on_both_limits():
    assert share(NOISE.clip(-2.5, 2.5)) == np.mean(abs(NOISE) > 2.5)


def test_rounding_and_exact_repetition_are_no_clipping():
    sines = [(period, 0) for period in (16, 61.7, 128, 1000)]
    flat_topped = [(period, 1 / 9) for period in (61.7, 128, 1000)]
    for (period, third), noise, step in itertools.product(
        sines + flat_topped, [0, 0.02], [None, 0.01, 0.05, 0.1]
    ):
        assert share(wave(period, third) + noise * NOISE, step) == 0, (period, third, noise, step)
