"""Time stamps give the rate that they were made at, however they were rounded, and show gaps."""

import datetime

import numpy as np
import pytest

from tests.readers.writers import npz, read, refusal, rows

SIGNAL = np.random.default_rng(1).normal(size=6000).round(3)
SPELLINGS = {
    "exact": repr,
    "six decimals": "{:.6f}".format,
    "four decimals": "{:.4f}".format,
    "milliseconds": "{:.3f}".format,
    "six digits": "{:g}".format,
    "four digits": "{:.3e}".format,
    "float32": lambda t: str(np.float32(t)),
    "epoch": lambda t: f"{1.7e9 + t:.6f}",
}


def table(stamps, spelling=repr, title="time (s)"):
    cells = [spelling(stamp) for stamp in list(map(float, stamps))]
    return f"{title},a\n" + rows(cells, SIGNAL[: len(cells)])


def rate_of(content):
    (channel,) = read(content).channels
    return channel.sample_rate_hz


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("rate_hz", [800, 1000, 1024, 2560, 5000, 12_000, 25_600, 51_200])
def test_rounded_stamps_give_the_true_rate(spelling, rate_hz):
    found_hz = rate_of(table(np.arange(6000) / rate_hz, SPELLINGS[spelling]))
    assert found_hz == pytest.approx(rate_hz, rel=5e-4 if spelling == "four digits" else 0)


@pytest.mark.parametrize("rate_hz", [1651.6129, 48_828.125, 1e3 / 3])
def test_an_odd_rate_is_not_rounded_away(rate_hz):
    assert rate_of(table(np.arange(6000) / rate_hz - 0.1)) == pytest.approx(rate_hz, rel=1e-5)


def test_float32_stamps_late_in_a_long_record():
    stamps = (300 + np.arange(6000) / 25_600).astype(np.float32)
    assert rate_of(npz(t=stamps, a=SIGNAL)) == pytest.approx(25_600, rel=1e-4)
    assert rate_of(table(stamps, SPELLINGS["float32"])) == pytest.approx(25_600, rel=1e-4)


def test_a_logger_s_jitter_is_no_gap():
    jitter = np.random.default_rng(2).uniform(-0.15, 0.15, 6000)
    assert rate_of(table((np.arange(6000) + jitter) / 3200)) == 3200


@pytest.mark.parametrize("spelling", ["exact", "six decimals", "six digits", "float32", "epoch"])
@pytest.mark.parametrize("rate_hz", [1000, 5000, 25_600])
@pytest.mark.parametrize("missing", [1, 700])
def test_a_gap_is_refused_at_its_line(spelling, rate_hz, missing):
    stamps = np.delete(np.arange(3000), np.arange(1500, 1500 + missing)) / rate_hz
    error = refusal(table(stamps, SPELLINGS[spelling]))
    assert (error.code, "line 1,502" in error.detail) == ("time_gap", True)


def test_a_gap_shows_through_coarse_stamps_and_in_row_numbers():
    numbers = np.delete(np.arange(6000), np.arange(3000, 3100))
    assert refusal(table(numbers / 25_600, SPELLINGS["milliseconds"])).code == "time_gap"
    assert refusal(table(numbers, title="sample")).code == "time_gap"
    assert refusal(table(numbers / 25_600).partition("\n")[2]).code == "time_gap"


@pytest.mark.parametrize(
    "steps",
    [
        np.r_[np.arange(1000), np.arange(1000)],
        np.arange(2000)[::-1],
        np.insert(np.arange(2000), 700, 700),
        np.r_[np.arange(1000), 1000 + 1.2 * np.arange(1000)],
    ],
    ids=["restarts", "reversed", "repeated row", "rate changes"],
)
def test_uneven_time_is_refused(steps):
    assert refusal(table(steps / 12_000)).code == "uneven_time"


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y-%m-%d %H:%M:%S.%f+01:00",
        "%d.%m.%Y %H:%M:%S.%f",
        "%m/%d/%Y %I:%M:%S.%f %p",
        "%d-%b-%Y %H:%M:%S.%f",
        "%H:%M:%S.%f",
        "%Y-%m-%d,%H:%M:%S.%f",
        "%Y-%m-%d %H:%M:%S",
    ],
)
def test_clock_times_across_midnight(pattern):
    start = datetime.datetime(2024, 3, 1, 23, 59, 59)

    def spell(seconds):
        return (start + datetime.timedelta(seconds=seconds)).strftime(pattern)

    title = "date,time" if "," in pattern else "when"
    assert rate_of(table(np.arange(6000) / 1600, spell, title)) == 1600
    assert refusal(table(np.r_[:3000, 9000:12_000] / 1600, spell, title)).code == "time_gap"


def test_a_trend_is_not_a_waveform():
    assert refusal(table(np.arange(500) * 600)).code == "trend_not_waveform"
