"""The envelope of a .grmc file, which any layer can read. docs/model-file.md gives the layout."""

import json
import os
import struct
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

from grammarc.core import limits
from grammarc.core.errors import LimitError, ModelFileError
from grammarc.core.files import PathLike

MAGIC = b"\x89GRMC\r\n\x1a"
VERSION = 1
_PREFIX = struct.Struct("<8sIIQQ")  # magic, version, checksum of the rest, bytes of header, bytes of payload
_CUT_SHORT = "it is cut short; copy or compile it again"


def pack(header: Any, payload: bytes) -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode("ascii")
    if len(text) + len(payload) > limits.MODEL_BYTES:
        raise LimitError(f"this model is larger than {limits.MODEL_BYTES >> 30} GiB")
    return _PREFIX.pack(MAGIC, VERSION, crc32(payload, crc32(text)), len(text), len(payload)) + text + payload


def unpack(stream: BinaryIO) -> tuple[Any, bytes]:
    """The header and the payload. The first bytes decide whether the rest is read at all."""
    prefix = stream.read(_PREFIX.size)
    if not prefix or not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise ModelFileError("it is not a grammarc model; `grammarc compile` makes one from a .grm file")
    if len(prefix) < _PREFIX.size:
        raise ModelFileError(_CUT_SHORT)
    _, version, checksum, header_size, payload_size = _PREFIX.unpack(prefix)
    if version > VERSION:
        raise ModelFileError(f"it has the newer format {version}, and this release reads {VERSION}; upgrade grammarc")
    size = header_size + payload_size
    if stream.seekable():  # a read takes as much memory as it asks for, however little is there
        if stream.seek(0, os.SEEK_END) < _PREFIX.size + size:
            raise ModelFileError(_CUT_SHORT)
        stream.seek(_PREFIX.size)
    if size > limits.MODEL_BYTES:
        raise ModelFileError(f"it is larger than {limits.MODEL_BYTES >> 30} GiB")
    header, payload = stream.read(header_size), stream.read(payload_size)
    if len(header) + len(payload) < size:
        raise ModelFileError(_CUT_SHORT)
    if not version or stream.read(1) or crc32(payload, crc32(header)) != checksum:
        raise ModelFileError("it is damaged (its checksum is wrong); copy or compile it again")
    try:
        return json.loads(header), payload
    except (ValueError, RecursionError):
        raise ModelFileError("it is damaged (its header cannot be read); compile it again") from None


def is_model(path: PathLike) -> bool:
    """Whether a file is meant as a model, by its name or its first bytes."""
    file = Path(path)
    try:
        if file.suffix.lower() == ".grmc" or not file.is_file():
            return file.suffix.lower() == ".grmc"
        with file.open("rb") as stream:
            return stream.read(len(MAGIC)) == MAGIC
    except OSError:
        return False
