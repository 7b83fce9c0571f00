"""The envelope of a .grmc file, which any layer can read. docs/model-file.md gives the layout."""

import json
import struct
from pathlib import Path
from typing import Any
from zlib import crc32

from grammarc.core.errors import ModelFileError
from grammarc.core.files import PathLike

MAGIC = b"\x89GRMC\r\n\x1a"
VERSION = 1
_PREFIX = struct.Struct("<8sIIQQ")  # magic, version, checksum of the rest, bytes of header, bytes of payload


def pack(header: Any, payload: bytes) -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode("ascii")
    return _PREFIX.pack(MAGIC, VERSION, crc32(payload, crc32(text)), len(text), len(payload)) + text + payload


def unpack(data: bytes) -> tuple[Any, bytes]:
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise ModelFileError("it is not a grammarc model; `grammarc compile` makes one from a .grm file")
    if len(data) < _PREFIX.size:
        raise ModelFileError("it is cut short; copy or compile it again")
    _, version, checksum, header_size, payload_size = _PREFIX.unpack_from(data)
    if version > VERSION:
        raise ModelFileError(f"it has the newer format {version}, and this release reads {VERSION}; upgrade grammarc")
    payload_start = _PREFIX.size + header_size
    if len(data) < payload_start + payload_size:
        raise ModelFileError("it is cut short; copy or compile it again")
    if not version or len(data) > payload_start + payload_size or crc32(memoryview(data)[_PREFIX.size :]) != checksum:
        raise ModelFileError("it is damaged (its checksum is wrong); copy or compile it again")
    return json.loads(data[_PREFIX.size : payload_start]), data[payload_start:]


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
