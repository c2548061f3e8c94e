"""NumPy's .npy and .npz. Arrays of Python objects are refused: loading one would unpickle it."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from app.errors import InvalidRequest
from app.limits import MAX_FILE_BYTES
from app.readers.arrays import MAX_VALUES, read_tree
from app.readers.recording import Recording, check_channel_count, damaged, expands_too_far


def read_npy(content: bytes) -> Recording:
    stream = io.BytesIO(content)
    _, size = _declared(stream)
    if size > len(content) - stream.tell():
        raise damaged("this NumPy file is cut short")
    array = _load(stream)
    return read_tree({name: array[name] for name in array.dtype.names or ()} or {"": array})


def read_npz(content: bytes) -> Recording:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_channel_count(len(members))
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            # Python's zipfile expands the other methods without bound.
            raise damaged("this archive is not compressed as NumPy does it")
        declared = [_declared(archive.open(member)) for member in members]
        counts, sizes = zip(*declared, strict=True)
        if sum(counts) > MAX_VALUES or sum(sizes) > MAX_FILE_BYTES:
            raise expands_too_far()
        return read_tree({m.filename[:-4]: _load(archive.open(m)) for m in members})


def _declared(stream: IO[bytes]) -> tuple[int, int]:
    """The number of values, and of bytes, that an array's header announces."""
    major, _ = npy.read_magic(stream)
    # NumPy reads the whole header before it checks its length.
    length = int.from_bytes(stream.read(2 if major == 1 else 4), "little")
    if length > 2**16:
        raise damaged("the header of this NumPy array is too long")
    stream.seek(npy.MAGIC_LEN)
    read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InvalidRequest(
            "The file holds pickled Python objects, which are never loaded since they can run "
            "code. Save plain arrays of numbers.",
            code="pickled_data",
            field="file",
        )
    count = abs(math.prod(shape))
    if count > MAX_VALUES:
        raise expands_too_far()
    return count, count * dtype.itemsize


def _load(stream: IO[bytes]) -> NDArray[Any]:
    stream.seek(0)
    return np.asarray(npy.read_array(stream, allow_pickle=False))
