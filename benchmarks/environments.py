"""A virtual environment for each peer, since their dependencies conflict with ours."""

import shutil
import subprocess
import sys
from pathlib import Path

_HERE = Path(__file__).parent
REQUIREMENTS = _HERE / "requirements"
ENVIRONMENTS = _HERE / ".peers"


def peer_python(name: str) -> Path:
    """The interpreter that has the pins in requirements/`name`.txt, installing them if need be."""
    pins, folder = REQUIREMENTS / f"{name}.txt", ENVIRONMENTS / name
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_bytes() != pins.read_bytes():
        print(f"Installing {name} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--no-deps", "-r", pins], check=True
        )
        # Last, so that an interrupted install is done again.
        shutil.copyfile(pins, installed)
    return python
