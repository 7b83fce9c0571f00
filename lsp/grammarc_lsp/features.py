"""Each request, answered by a function of grammarc.ide or by the worker."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from grammarc.core import limits
from grammarc.core.diagnostics import Edit, Place
from grammarc.core.errors import InputError
from grammarc.core.text import fold, printable
from grammarc.ide import completion, fixes, hints, hover, navigation, outline
from grammarc.ide.names import Role
from grammarc.ide.workspace import View, Workspace
from grammarc.syntax.formatter import format_text
from grammarc_lsp.server import Server
from grammarc_lsp.session import path_of
from grammarc_lsp.worker import Failure, Result

F = TypeVar("F", bound=Callable[..., Any])
TRAIN, SHOW = "grammarc.train", "grammarc.showResult"
_MOST_SYMBOLS = 500
_Item, _Symbol = lsp.CompletionItemKind, lsp.SymbolKind
_LOOKS: dict[Role, tuple[str, lsp.CompletionItemKind]] = {  # as a semantic token, and as a completion
    "symbol": ("type", _Item.Class),
    "list": ("enum", _Item.Enum),
    "let": ("variable", _Item.Variable),
    "column": ("property", _Item.Property),
    "tag": ("enumMember", _Item.EnumMember),
    "field": ("parameter", _Item.Field),
    "function": ("function", _Item.Function),
    "kind": ("keyword", _Item.Module),
    "directive": ("macro", _Item.Keyword),
    "keyword": ("keyword", _Item.Keyword),
    "path": ("string", _Item.File),
    "word": ("string", _Item.Text),
    "regex": ("regexp", _Item.Text),
    "number": ("number", _Item.Value),
}
_SYMBOLS = {"kind": _Symbol.Namespace, "symbol": _Symbol.Class, "tag": _Symbol.EnumMember, "let": _Symbol.Variable}
_TOKEN_TYPES = list(dict.fromkeys(name for name, _ in _LOOKS.values()))
_LEGEND = lsp.SemanticTokensLegend(_TOKEN_TYPES, ["declaration"])
_HANDLERS: list[tuple[str, Any, Callable[..., Any]]] = []


def server_for(workspace: Workspace) -> Server:
    server = Server(workspace)
    for method, options, handler in _HANDLERS:
        server.feature(method, options)(handler)
    server.command(TRAIN)(_train)
    server.command(SHOW)(_show)
    return server


def _on(method: str, options: Any = None) -> Callable[[F], F]:
    def register(handler: F) -> F:
        _HANDLERS.append((method, options, handler))
        return handler

    return register


def _lines(shown: lsp.Range) -> range:
    return range(shown.start.line + 1, shown.end.line + 2)


@_on(lsp.INITIALIZED)
def _initialized(ls: Server, params: object) -> None:
    ls.begin()


@_on(lsp.TEXT_DOCUMENT_DID_SAVE)
@_on(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _disk_changed(ls: Server, params: object) -> None:
    ls.rescan()


@_on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    if ls.session.workspace.may_depend_on(path_of(each.uri) for each in params.changes):
        ls.rescan()


@_on(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list("%@<[/")))
def _complete(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    views, cursor = ls.session.at(params)
    place, offers = completion.complete(views[0], cursor)
    typed = ls.session.range(place)
    items = [
        lsp.CompletionItem(text, kind=_LOOKS[role][1], detail=help or None, text_edit=lsp.TextEdit(typed, text))
        for text, role, help in offers
    ]
    return lsp.CompletionList(is_incomplete=len(items) == completion.MOST, items=items)


@_on(lsp.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    views, cursor = ls.session.at(params)
    tests = (each for each in _results(ls, views[0]) if each.place.line <= cursor[0] <= each.place.end_line)
    shown = ((each.place, f"{each.summary}\n\n{hover.code(each.picture, 'text')}") for each in tests)
    found = hover.hover(views[0], cursor) or next(shown, None)
    return (
        lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, found[1]), ls.session.range(found[0])) if found else None
    )


@_on(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    return [ls.session.location(place) for place in navigation.definitions(*ls.session.at(params))]


@_on(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    found = navigation.references(*ls.session.at(params))
    return [ls.session.location(each.place) for each in found if params.context.include_declaration or not each.defines]


@_on(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(ls: Server, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    views, cursor = ls.session.at(params)
    kind = lsp.DocumentHighlightKind
    return [
        lsp.DocumentHighlight(ls.session.range(each.place), kind.Write if each.defines else kind.Read)
        for each in navigation.references(views[:1], cursor)
        if each.statement.path == views[0].document.path and each.role not in ("number", "keyword")
    ]


@_on(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(ls: Server, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    views, cursor = ls.session.at(params)
    return ls.session.range(piece.place) if (piece := navigation.renamable(views[0], cursor)) else None


@_on(lsp.TEXT_DOCUMENT_RENAME)
def _rename(ls: Server, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    try:
        return ls.session.edits(navigation.rename(*ls.session.at(params), params.new_name))
    except InputError as error:
        raise JsonRpcException(printable(str(error)), lsp.LSPErrorCodes.RequestFailed) from None


@_on(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def _actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    session, actions = ls.session, {}
    for view in session.views(params.text_document):
        for found, fix in fixes.fixes(view, _lines(params.range)):
            title = printable(fix.title[0].upper() + fix.title[1:])
            actions[title, fix.edits[0].place[1:5]] = lsp.CodeAction(
                title, lsp.CodeActionKind.QuickFix, [session.diagnostic(found)], edit=session.edits(fix.edits)
            )
    return list(actions.values())


@_on(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    path = path_of(params.text_document.uri)
    text = ls.session.workspace.text(path)
    if (formatted := format_text(text)) == text:
        return []
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    whole = Place(path, 1, 1, len(lines), len(lines[-1]) + 1)
    return [ls.session.text_edit(Edit(whole, formatted.replace("\r\n", "\n")))]


@_on(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(ls: Server, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    def symbol(entry: outline.Entry) -> lsp.DocumentSymbol:
        whole, name = ls.session.range(entry.whole), ls.session.range(entry.place)
        children = [symbol(child) for child in entry.children]
        return lsp.DocumentSymbol(
            printable(entry.name).strip() or "…", _SYMBOLS[entry.role], whole, name, children=children
        )

    return [symbol(entry) for entry in outline.outline(ls.session.views(params.text_document)[0].document)]


@_on(lsp.WORKSPACE_SYMBOL)
def _search(ls: Server, params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
    workspace, wanted = ls.session.workspace, fold(params.query)
    entries = (each for path in workspace.paths for each in outline.flat(outline.outline(workspace.document(path))))
    return [
        lsp.SymbolInformation(
            location=ls.session.location(each.place), name=printable(each.name), kind=_SYMBOLS[each.role]
        )
        for each in [each for each in entries if wanted in fold(each.name)][:_MOST_SYMBOLS]
    ]


@_on(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
def _folds(ls: Server, params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    found = outline.folds(ls.session.views(params.text_document)[0].document)
    return [lsp.FoldingRange(first - 1, last - 1) for first, last in found]


@_on(lsp.TEXT_DOCUMENT_DOCUMENT_LINK)
def _links(ls: Server, params: lsp.DocumentLinkParams) -> list[lsp.DocumentLink]:
    found = outline.links(ls.session.views(params.text_document)[0].document)
    return [lsp.DocumentLink(ls.session.range(place), ls.session.uri(path)) for place, path in found]


@_on(lsp.TEXT_DOCUMENT_INLAY_HINT)
def _hints(ls: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    found = hints.implied_weights(ls.session.views(params.text_document)[0], _lines(params.range))
    return [lsp.InlayHint(ls.session.range(place).start, text, padding_left=True) for place, text in found]


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
def _all_tokens(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens | None:
    """A large file is coloured only where it shows, or each keystroke would wait for all of it."""
    view = ls.session.views(params.text_document)[0]
    return _tokens(ls, view, range(sys.maxsize)) if len(view.text) <= limits.COLOURED_CHARACTERS else None


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
def _some_tokens(ls: Server, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    return _tokens(ls, ls.session.views(params.text_document)[0], _lines(params.range))


def _tokens(ls: Server, view: View, lines: range) -> lsp.SemanticTokens:
    data: list[int] = []
    before = lsp.Position(0, 0)
    for place, role, defines in outline.colours(view, lines):
        start, end = (shown := ls.session.range(place)).start, shown.end
        step = start.character - before.character * (start.line == before.line)
        data += [start.line - before.line, step, end.character - start.character]
        data += [_TOKEN_TYPES.index(_LOOKS[role][0]), int(defines)]
        before = start
    return lsp.SemanticTokens(data)


@_on(lsp.TEXT_DOCUMENT_CODE_LENS)
def _lenses(ls: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    view = ls.session.views(params.text_document)[0]
    found = [(each.place, lsp.Command(each.summary, SHOW, arguments=[each.picture])) for each in _results(ls, view)]
    train = lsp.Command("Train the model", TRAIN, arguments=[params.text_document.uri])
    found += [(place, train) for place in ls.live.untrained(view.program) if place.path == view.document.path]
    return [lsp.CodeLens(ls.session.range(place), command) for place, command in found]


def _results(ls: Server, view: View) -> list[Result]:
    return [each for each in ls.live.results(view.program) if each.place.path == view.document.path]


def _show(ls: Server, picture: str) -> None:
    ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, picture))


async def _train(ls: Server, uri: str) -> None:
    for root in ls.session.workspace.roots(path_of(uri)):
        name = Path(root).name
        _show(ls, f"Training {name}…")
        failure = await ls.live.train(root)
        level, text = (lsp.MessageType.Error, failure.message) if failure else (lsp.MessageType.Info, "trained")
        ls.window_show_message(lsp.ShowMessageParams(level, printable(f"{name}: {text}")))


@_on("grammarc/try")
async def _try(ls: Server, params: Any) -> dict[str, Any]:
    uri, sentence = getattr(params, "uri", None), getattr(params, "sentence", None)
    answer: Any = Failure("`grammarc/try` takes a `uri` and a `sentence`")
    if isinstance(uri, str) and isinstance(sentence, str):
        answer = await ls.live.attempt(ls.session.workspace.roots(path_of(uri))[0], sentence)
    if isinstance(answer, Failure):
        return {"error": answer.message, "words": [], "columns": {}, "spans": [], "grammars": []}
    nodes = (node for grammar in answer["grammars"] for tree in grammar["trees"] for node in tree["nodes"])
    for each in (*answer["spans"], *nodes):
        if place := each.pop("location"):
            each["location"] = ls.session.location(place)
    return dict(answer)
