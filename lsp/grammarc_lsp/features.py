"""Each request, answered by a function of grammarc.ide."""

from lsprotocol import types as lsp

from grammarc.ide.workspace import Workspace
from grammarc_lsp.server import Server


def server_for(workspace: Workspace) -> Server:
    server = Server(workspace)
    server.feature(lsp.INITIALIZED)(lambda _: server.begin())
    return server
