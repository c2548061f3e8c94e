"""An `application/octet-stream` body to sample arrays."""

import re
from typing import Any

import numpy as np

from app.errors import InvalidRequest, Malformed
from app.samples import Float32

# Any bytes read as float32, so a file sent by mistake would be diagnosed header and all.
_FILE_START = re.compile(
    rb"\x93NUMPY|RIFF....WAVE|MATLAB|TDSm|PK\x03\x04|[ -~\t\r\n]{128}", re.DOTALL
)


def bearing_samples(body: bytes, fields: dict[str, Any]) -> dict[str, Any]:
    """`fields` with the body as `signal`."""
    return _with_samples(fields, signal=_frames(body, channels=1)[:, 0])


def orbit_samples(body: bytes, fields: dict[str, Any]) -> dict[str, Any]:
    """`fields` with the body as interleaved `x`, `y` and, with `channels=3`, `keyphasor`."""
    channels = fields.pop("channels", "2")
    if channels not in ("2", "3"):
        raise InvalidRequest(
            "channels must be 2 (x, y) or 3 (x, y, keyphasor).",
            code="invalid_field",
            field="channels",
        )
    columns = _frames(body, channels=int(channels)).T
    return _with_samples(fields, **dict(zip(("x", "y", "keyphasor"), columns, strict=False)))


def _with_samples(fields: dict[str, Any], **samples: Float32) -> dict[str, Any]:
    for name in samples.keys() & fields.keys():
        raise InvalidRequest(
            f"{name} comes from the body. Take it out of the query string.",
            code="repeated_field",
            field=name,
        )
    return fields | samples


def _frames(body: bytes, *, channels: int) -> Float32:
    if _FILE_START.match(body):
        raise Malformed(
            "The body is a file or text, not bare float32 samples. Upload a file as "
            "multipart/form-data (curl -F file=@FILE), and send JSON as application/json.",
            code="invalid_binary",
        )
    if len(body) % (4 * channels):
        raise Malformed(
            f"The body has {len(body):,} bytes, which is not a multiple of {4 * channels}. Send "
            f"little-endian float32, {channels} a sample.",
            code="invalid_binary",
        )
    return np.frombuffer(body, "<f4").reshape(-1, channels)
