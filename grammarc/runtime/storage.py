"""Sections to the bytes of a .grmc file, and back."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import safetensors.numpy

from grammarc.core import modelfile
from grammarc.core.errors import ModelFileError
from grammarc.core.files import PathLike, replacing
from grammarc.core.kinds import KINDS
from grammarc.runtime.tables import Tables, reading

DAMAGED = "it is damaged (its tables are not valid); compile it again"


def to_bytes(sections: Sequence[Tables]) -> bytes:
    header = {"sections": [{"kind": each.kind, "name": each.name, "facts": each.facts} for each in sections]}
    arrays = {f"{n}/{name}": array for n, each in enumerate(sections) for name, array in each.arrays.items()}
    # safetensors writes an array's memory as it lies.
    packed = {name: array if array.flags.c_contiguous else array.copy() for name, array in arrays.items()}
    return modelfile.pack(header, safetensors.numpy.save(packed))


def from_bytes(data: bytes) -> list[Tables]:
    return _read(io.BytesIO(data))


def _read(stream: BinaryIO) -> list[Tables]:
    with reading(DAMAGED):
        header, payload = modelfile.unpack(stream)
        sections = [Tables(str(each["kind"]), str(each["name"]), each["facts"], {}) for each in header["sections"]]
        try:
            arrays = safetensors.numpy.load(payload)
        except safetensors.SafetensorError as error:
            raise ValueError from error
        for key, array in sorted(arrays.items()):
            number, name = key.split("/")
            sections[int(number)].arrays[name] = array
    for tables in sections:
        if tables.kind not in {*KINDS, "let"} - {"test"}:
            raise ModelFileError(f"it has a `{tables.kind}` section, from a newer release; upgrade grammarc")
    return sections


def write_sections(path: PathLike, sections: Sequence[Tables]) -> None:
    data = to_bytes(sections)
    with replacing(path) as stream:
        stream.write(data)


def read_sections(path: PathLike) -> list[Tables]:
    with naming(path), Path(path).open("rb") as stream:
        return _read(stream)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelFileError(f"cannot load {path}: {(error.strerror or '').lower()}") from None
    except ModelFileError as error:
        raise ModelFileError(f"cannot load {path}: {error}") from None
