"""Electrical spikes, such as an inverter couples into a sensor's cable: told from blows, removed.

A blow rings the structure, so what repeats is concentrated at its resonances. A spike never
passed through the structure, and is as strong in every octave up to the end of the spectrum.
"""

import numpy as np
from scipy import fft

from app.bearing.envelope.bands import BANDS_HZ, Envelopes
from app.bearing.envelope.peaks import running_max, running_mean
from app.samples import Float32

# Even a heavily damped resonance is ten times as strong in its own octave as in a far one.
FLAT_RATIO = 4.0
MIN_OCTAVES = 4
# In standard deviations of what the neighbouring samples fail to predict.
SPIKE_SIGMAS = 3.0
# Spikes come in bursts, and each pass takes only the tallest among neighbours.
_PASSES = 6
_SMOOTHING_HZ = 150.0
_CHUNK = 2**17
_MEDIAN_TO_SIGMA = 1.4826


def is_electrical(envelopes: Envelopes, rate_hz: float) -> bool:
    """Whether what repeats at `rate_hz` is as strong, for each hertz, in every octave."""
    fourier, resolution_hz = envelopes.fourier, envelopes.resolution_hz
    shift = max(round(rate_hz / resolution_hz), 1)
    correlation = fourier[shift:] * fourier[:-shift].conj()
    starts = (int(low_hz / resolution_hz) for low_hz, _ in BANDS_HZ)
    octaves = [
        abs(correlation[start : 2 * start].mean())
        for start in starts
        if 0 < 1.5 * start < correlation.size
    ]
    return len(octaves) >= MIN_OCTAVES and max(octaves) < FLAT_RATIO * min(octaves)


def without_spikes(standard: Float32, *, sample_rate_hz: float, content_hz: float) -> Float32:
    """The record less every sample-wide pulse that its neighbours give no reason to expect."""
    chunks = np.array_split(standard, -(-standard.size // _CHUNK))
    return np.concatenate([_clean(chunk, sample_rate_hz, content_hz) for chunk in chunks])


def _clean(chunk: Float32, sample_rate_hz: float, content_hz: float) -> Float32:
    length = fft.next_fast_len(chunk.size, real=True)
    bins = int(content_hz / sample_rate_hz * length)
    spectrum = fft.rfft(chunk, length)[:bins]
    # Four points to the shortest cycle, since resampling leaves spikes between the samples.
    points = fft.next_fast_len(4 * bins, real=True)
    reach = int(_SMOOTHING_HZ / sample_rate_hz * length) + 8
    for _ in range(_PASSES):
        weights = 1 / (running_mean(np.abs(spectrum)[None] ** 2, reach)[0] + 1e-6)
        # The best estimate, in noise of this spectrum, of a pulse's height at each point.
        pulses = fft.irfft(spectrum * (weights / weights.mean()), points) * (points / bins / 2)
        size = np.abs(pulses)
        tallest = running_max(size[None], 2)[0]
        limit = SPIKE_SIGMAS * _MEDIAN_TO_SIGMA * np.median(size[::7])
        spectrum -= fft.rfft(pulses * ((size >= tallest) & (size > limit)))[:bins]
    return fft.irfft(spectrum, length)[: chunk.size]
