"""Fixtures for every test: the public data where present, and seeded property tests."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("ROTORDX_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "bearings" / "manifest.csv").exists():
        pytest.skip("the public data sets are absent: point ROTORDX_TEST_DATA at them")
    return folder
