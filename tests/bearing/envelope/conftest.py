import pytest

from app.inference.model import load_model
from app.inference.registry import SHIPPED


@pytest.fixture(scope="session")
def model():
    return load_model(SHIPPED / "mfcnn-envelope")
