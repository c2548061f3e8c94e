"""The wheel, installed with its own dependencies alone, away from the checkout."""

import shutil
import subprocess
import venv

import httpx
import pytest

from tests.api.bodies import ELLIPSE, post_json
from tests.conftest import ROOT
from tests.servers import clean_environment, running_server


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    venv.create(home, with_pip=True)
    constraint = ROOT / "requirements" / "serve.txt"
    pip = [home / "bin" / "pip", "install", "--quiet", "--no-compile", "--constraint", constraint]
    subprocess.run([*pip, ROOT], check=True)
    yield home
    shutil.rmtree(home)


def test_it_serves_the_models_and_the_page(installed):
    with running_server(command=installed / "bin" / "rotordx", cwd=installed) as server:
        for model in ("orbit-compact", "orbit-lenet"):
            assert (
                post_json(server, "orbit", ELLIPSE | {"model": model}).json()["shape"] == "ellipse"
            )
        example = httpx.get(f"{server}/examples/bearing-outer-race.json").json()
        assert post_json(server, "bearing", example).json()["fault"] == "outer_race"
        assert httpx.get(f"{server}/").is_success


def test_training_says_that_its_extra_is_missing(installed):
    done = subprocess.run(
        [installed / "bin" / "rotordx", "train", "orbit"],
        cwd=installed,
        env=clean_environment(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "`train` extra" in done.stderr
