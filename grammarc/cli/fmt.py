"""grammarc fmt"""

import sys

import click

from grammarc.cli.output import show_error
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.files import replacing
from grammarc.core.text import printable


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file is not formatted.")
@click.option("--encoding", default="utf-8", show_default=True, help="The encoding of the files.")
def fmt(files: list[str], check: bool, encoding: str) -> None:
    """Align the files' rules, in place. `-` formats standard input."""
    failed = False
    for path in files:
        try:
            old = _read(path)
            new = _formatted(old, path, encoding)
            if check and new != old:
                print(f"would format {printable(path)}")
                failed = True
            elif path == "-" and not check:
                sys.stdout.buffer.write(new)
            elif new != old:
                with replacing(path) as stream:
                    stream.write(new)
                print(f"formatted {printable(path)}")
        except InputError as error:
            show_error(printable(str(error)))
            failed = True
    sys.exit(int(failed))


def _read(path: str) -> bytes:
    try:
        with click.open_file(path, "rb") as stream:
            data: bytes = stream.read(limits.SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limits.SOURCE_BYTES:
        raise InputError(f"{path} is larger than {limits.SOURCE_BYTES >> 20} MiB")
    return data


def _formatted(data: bytes, path: str, encoding: str) -> bytes:
    from grammarc.syntax.formatter import format_text

    try:
        text = data.decode(encoding, "surrogateescape")
        if "\0" not in text:
            return format_text(text).encode(encoding, "surrogateescape")
    except LookupError:
        raise click.UsageError(f"`{printable(encoding)}` is no text encoding") from None
    except UnicodeError:
        pass
    raise InputError(f"{path} is not {encoding} text; if it is source, name its encoding, as in --encoding utf-16")
