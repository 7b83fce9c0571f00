"""The server, driven over standard input and output."""

import asyncio
import random
import sys
from unittest.mock import patch

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

import grammarc
from tests.ide.test_incremental import START, edits, position

pytestmark = pytest.mark.asyncio
ALL = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.version = client, folder, 0

    async def start(self, encoding="utf-16", workspace=None):
        general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        abilities = lsp.ClientCapabilities(general=general, workspace=workspace)
        await self.client.initialize_session(lsp.InitializeParams(abilities, root_uri=self.folder.as_uri()))

    def uri(self, name="main.grm"):
        return (self.folder / name).as_uri()

    async def open(self, text, name="main.grm"):
        item = lsp.TextDocumentItem(self.uri(name), "grm", 0, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        await self.until(lambda: self.uri(name) in self.client.diagnostics)

    def change(self, start, end, text, name="main.grm"):
        self.version += 1
        change = lsp.TextDocumentContentChangePartial(lsp.Range(lsp.Position(*start), lsp.Position(*end)), text)
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    async def until(self, holds):
        async with asyncio.timeout(60):
            while not holds():
                await asyncio.sleep(0.005)

    def codes(self, name="main.grm"):
        return [found.code for found in self.client.diagnostics.get(self.uri(name), ())]

    async def ask(self, method, at=None, name="main.grm", **more):
        more |= {"position": lsp.Position(*at)} if at else {}
        params = lsp.METHOD_TO_TYPES[f"textDocument/{method}"][2](
            text_document=lsp.TextDocumentIdentifier(self.uri(name)), **more
        )
        return await self.client.protocol.send_request_async(f"textDocument/{method}", params)

    async def attempt(self, sentence):
        return await self.client.protocol.send_request_async("grammarc/try", {"uri": self.uri(), "sentence": sentence})


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "grammarc_lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, tmp_path.resolve())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_random_edits_agree_with_a_fresh_check(editor, encoding):
    await editor.start(encoding)
    await editor.open(text := "T -> '😀\u2028é' Missing\r\n" + START)
    (missing,) = (each for each in editor.client.diagnostics[editor.uri()] if each.code == "undefined-symbol")
    assert (0, missing.range.start.character) == position(text, text.index("Missing"), encoding)
    for start, end, new in edits(random.Random(encoding), 60):
        start, end = (at - (text[at - 1 : at + 1] == "\r\n") for at in (start, end))
        editor.change(position(text, start, encoding), position(text, end, encoding), new)
        text = text[:start] + new + text[end:]
        lines = text.replace("\r\n", "\n").split("\n")
        expected = [
            (each.code, each.line - 1, position(lines[each.line - 1], each.column - 1, encoding)[1])
            for each in grammarc.check_text(text)
        ]
        await editor.until(
            lambda expected=expected: (
                expected
                == [
                    (each.code, each.range.start.line, each.range.start.character)
                    for each in editor.client.diagnostics[editor.uri()]
                    if "test" not in each.code
                ]
            )
        )


async def test_features_across_files(editor):
    (editor.folder / "main.grm").write_text("%import 'words.grm'\nS -> N N\n")
    (editor.folder / "words.grm").write_text("N -> 'old'\n")
    await editor.start()
    await editor.open("N   ->  'a' [0.25]\n  | 'b'\nLost -> N\n", "words.grm")
    (lost,) = editor.client.diagnostics[editor.uri("words.grm")]
    assert list(lost.tags) == [lsp.DiagnosticTag.Unnecessary]

    async def ask(method, at=None, **more):
        return await editor.ask(method, at, "words.grm", **more)

    changes = (await ask("rename", (0, 0), new_name="Noun")).changes
    assert {uri: len(each) for uri, each in changes.items()} == {editor.uri(): 2, editor.uri("words.grm"): 2}
    with pytest.raises(JsonRpcException, match="already in use"):
        await ask("rename", (0, 0), new_name="S")
    assert (await ask("prepareRename", (2, 1))).end.character == 4
    assert len(await ask("references", (0, 0), context=lsp.ReferenceContext(False))) == 3
    assert len(await ask("documentHighlight", (0, 0))) == 2
    assert [each.uri for each in await editor.ask("definition", (1, 5))] == [editor.uri("words.grm")]
    assert [each.target for each in await editor.ask("documentLink")] == [editor.uri("words.grm")]
    assert "Shortest example" in (await ask("hover", (2, 8))).contents.value
    assert [each.label for each in (await ask("completion", (2, 8))).items] == ["N", "Lost", "S"]
    assert [each.name for each in await ask("documentSymbol")] == ["N", "Lost"]
    assert [each.name for each in await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams("los"))] == [
        "Lost"
    ]
    assert [(each.start_line, each.end_line) for each in await ask("foldingRange")] == [(0, 1)]
    assert [each.label for each in await ask("inlayHint", range=ALL)] == ["[0.75]"]
    assert list((await ask("semanticTokens/full")).data[:8]) == [0, 0, 1, 0, 1, 0, 8, 3]
    assert (await ask("semanticTokens/range", range=lost.range)).data[0] == 2
    assert "-> 'a'" in (await ask("formatting", options=lsp.FormattingOptions(4, True)))[0].new_text
    actions = await ask("codeAction", range=lost.range, context=lsp.CodeActionContext([]))
    assert [each.title for each in actions] == ["Add `%allow unreachable-symbol`"]
    assert await ask("hover", (500, 500)) is None
    assert await editor.ask("hover", (0, 0), "no such file") is None

    editor.change((0, 0), (3, 0), "M -> 'a'", "words.grm")
    await editor.until(lambda: editor.codes() == ["undefined-symbol"])
    assert len(editor.client.diagnostics[editor.uri()][0].related_information) == 1
    closing = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(editor.uri("words.grm")))
    editor.client.text_document_did_close(closing)
    await editor.until(lambda: not editor.codes() and not editor.codes("words.grm"))


async def test_live_tests_outlive_a_slow_regex(editor):
    await editor.start()
    await editor.open(
        f"S -> 'a' [0.25] | 'b'+ | /(c+)+\\1d/\ntest main:\n  accept 'a'\n  accept 'x'\n  # '{'c' * 60}'\n"
    )
    await editor.until(lambda: editor.codes() == ["failed-test"])
    lenses = [each.command.title for each in await editor.ask("codeLens")]
    assert lenses == ["passed · 1 parse · probability 0.2500", "failed · 0 parses"]
    assert "S\n" in (await editor.ask("hover", (2, 10))).contents.value
    ((node,),) = (tree.nodes for tree in (await editor.attempt("b b")).grammars[0].trees)
    assert (node.label, node.parent, node.start, node.end, node.location.range.start.character) == ("S", -1, 0, 2, 18)

    editor.change((4, 2), (4, 3), "accept")
    await editor.until(lambda: not editor.codes())
    await asyncio.sleep(0.6)  # for the worker to get stuck
    assert not await editor.ask("codeLens")
    editor.change((4, 0), (5, 0), "")
    await editor.until(lambda: editor.codes() == ["failed-test"])


async def test_training_waits_to_be_asked(editor):
    (editor.folder / "data.txt").write_text(f"a DT\n{editor.folder.name} NN\n")
    await editor.start()
    await editor.open("lexicon tag:\n  %train 'data.txt' word tag\nchunk c:\n  NP: {<DT>}\ntest tag:\n  'a' -> a/NN\n")
    await editor.until(lambda: editor.codes() == ["tests-not-run"])
    assert "not trained" in (await editor.attempt("a")).error
    (lens,) = await editor.ask("codeLens")
    command = lsp.ExecuteCommandParams(lens.command.command, lens.command.arguments)
    await editor.client.workspace_execute_command_async(command)
    await editor.until(lambda: editor.codes() == ["failed-test"])
    answer = await editor.attempt("a")
    assert (answer.columns.tag, answer.spans[0].label, answer.spans[0].location.range.start.line) == (["DT"], "NP", 3)


async def test_changes_on_disk_and_new_lenses_are_announced(editor):
    watched, refreshed = [], []
    editor.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: watched.extend(params.registrations))
    editor.client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda params: refreshed.append(params))
    abilities = lsp.WorkspaceClientCapabilities(
        did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
        code_lens=lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True),
    )
    await editor.start(workspace=abilities)
    await editor.open("S -> @town\nlist town:\n  %file 'towns.txt'\ntest main:\n  accept 'Oslo'\n")
    assert editor.codes() == ["missing-file"]
    assert watched[0].register_options["watchers"] == [{"globPattern": "**/*"}]
    for text, codes in (("Bergen", ["failed-test"]), ("Oslo", [])):
        refreshed.clear()
        (editor.folder / "towns.txt").write_text(text)
        event = lsp.FileEvent(editor.uri("towns.txt"), lsp.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
        await editor.until(lambda: refreshed)
        assert editor.codes() == codes


async def test_a_malformed_request_is_answered(editor):
    await editor.start()
    # The client's own types would refuse to send it.
    with patch.object(editor.client.protocol, "get_message_type", return_value=None):
        answer = editor.client.protocol.send_request("textDocument/hover", {"position": {"line": -1}})
    with pytest.raises(JsonRpcInvalidParams):
        await asyncio.wait_for(asyncio.wrap_future(answer), 30)
    assert await editor.ask("hover", (0, 0)) is None
