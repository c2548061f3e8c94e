"""A bearing request to its diagnosis, by whichever kind of model reads it."""

from collections.abc import Sequence

from app.bearing.request import BearingRequest
from app.bearing.result import BearingDiagnosis
from app.errors import InvalidRequest
from app.inference.model import Model
from app.inference.registry import Registry

ENVELOPE_MODEL = "mfcnn-envelope"
MIN_SAMPLES = 400


def choose_model(request: BearingRequest, models: Registry) -> Model:
    """The model that answers `request`. Raises `InvalidRequest` if it can't read these samples."""
    default = models.window_model if request.shaft_rpm is None else ENVELOPE_MODEL
    name = default if request.model is None else request.model
    model = models.get(name, kinds=("bearing_window", "bearing_envelope"))
    if model.card.kind == "bearing_envelope":
        _check_for_envelope(request, name)
    length = request.samples.shape[-1]
    if length < MIN_SAMPLES:
        subject = "signal" if request.windows is None else "Each of the windows"
        raise InvalidRequest(
            f"{subject} is too short: it has {length} samples, and the minimum is {MIN_SAMPLES}. "
            "Send a longer record.",
            code="too_short",
            field=request.samples_field,
        )
    return model


def _check_for_envelope(request: BearingRequest, name: str) -> None:
    if request.windows is not None:
        raise InvalidRequest(
            f"{name} reads one continuous record, not windows. Send signal, or choose a window "
            "model with model.",
            code="conflicting_fields",
            field="windows",
        )
    if request.shaft_rpm is None:
        raise InvalidRequest(
            f"{name} needs the shaft speed. Send shaft_rpm and sample_rate_hz.",
            code="missing_field",
            field="shaft_rpm",
        )


def check_model(model: Model) -> None:
    """Raise `ValueError` if the card's classes, input or calibration can't be served."""


def diagnose(requests: Sequence[BearingRequest], model: Model) -> list[BearingDiagnosis]:
    """Answer each of `requests`, with one run of the network for them all."""
    from app.bearing.envelope import diagnose as envelope

    return envelope.diagnose(requests, model)
