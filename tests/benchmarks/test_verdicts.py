"""A benchmark must not call a target met that was missed, or that was never measured."""

import pytest

from benchmarks.errors import Unmeasurable
from benchmarks.load import CONNECTIONS, Load
from benchmarks.report import Report
from benchmarks.throughput import ENVELOPE, ONE_WINDOW, WINDOWS, compare


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs" / "report.md"


def load(rate, p99_ms=10):
    return Load(answers=CONNECTIONS + 2 * rate, steady_s=2, p99_ms=p99_ms)


@pytest.mark.parametrize(
    ("value", "bound", "met"),
    [
        (2, "at least", True),
        (1.999, "at least", False),
        (2, "at most", True),
        (2.001, "at most", False),
        (2, "under", False),
        (float("nan"), "at most", False),
    ],
)
def test_a_target_is_judged_before_rounding(path, value, bound, met):
    report = Report(path)
    report.target("work", value, bound, 2, "x")
    assert report.finish() is met
    assert ("missed" in path.read_text()) is not met


def test_a_failure_is_listed_and_the_run_goes_on(path):
    report = Report(path)
    with report.attempt("peer"):
        raise Unmeasurable("it did\nnot | start")
    report.target("later work", 3, "at least", 2, "x")
    assert not report.finish()
    assert path.read_text().splitlines()[-2:] == [
        "| peer |  | Unmeasurable: it did not / start | **failed** |",
        "| later work | at least 2x | 3.00x | met |",
    ]


def test_each_work_is_set_against_the_peer_that_is_best_at_it(path):
    report = Report(path)
    compare(
        report,
        {ONE_WINDOW: load(3000, p99_ms=12), ENVELOPE: load(150)},
        plain={
            "A": {ONE_WINDOW: load(1500, p99_ms=20), WINDOWS: load(50)},
            "B": {ONE_WINDOW: load(500, p99_ms=10), WINDOWS: load(100)},
            "failed": {},
        },
        tuned={"A, batching": {ONE_WINDOW: load(2000)}},
    )
    report.finish()
    lines = path.read_text().splitlines()
    assert f"| {ONE_WINDOW} | 2.00x (A) | 1.50x (A, batching) |" in lines
    assert lines[-3:] == [
        f"| {ONE_WINDOW}, over A | at least 2x | 2.00x | met |",
        f"| {ENVELOPE}, over B | at least 2x | 1.50x | **missed** |",
        f"| {ONE_WINDOW}, p99 over the peers' lowest | at most 1x | 1.20x | **missed** |",
    ]
