"""grammarc-lsp"""

import gc

import click

from grammarc.cli.options import source_options, version_option
from grammarc.cli.utf8 import restart_if_ascii
from grammarc.core.errors import InputError


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Talk over standard input and output, as always.")
@version_option
@source_options
def serve(encoding: str, allow: list[str]) -> None:
    """The language server for .grm files. An editor starts it."""
    from grammarc.ide.workspace import Workspace
    from grammarc_lsp.features import server_for

    try:
        workspace = Workspace(encoding, allow)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    # A full collection walks every node of a large grammar, which takes longer than several checks.
    gc.set_threshold(10_000, 10, 500)
    server = server_for(workspace)
    try:
        server.start_io()
    finally:
        server.live.stop()


def main() -> None:
    restart_if_ascii()
    serve(prog_name="grammarc-lsp")


if __name__ == "__main__":
    main()
