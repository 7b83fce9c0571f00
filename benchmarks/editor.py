"""The language server over standard input and output, against NLTK merely loading the same file."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import nltk

import grammarc
from benchmarks.grammars import ATIS, COMMANDTALK
from benchmarks.harness import Row, benchmark, timed

_EDITS = 100


class Client:
    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        self.server = server

    def change(self, uri: str, version: int, line: int, length: int, text: str) -> list[dict[str, Any]]:
        """Replaces the first characters of a line, and waits for the diagnostics."""
        start, end = {"line": line, "character": 0}, {"line": line, "character": length}
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        self.send(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
        )
        return self.diagnostics(version)

    def send(self, method: str, params: dict[str, Any], **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def wait(self, is_wanted: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
        while True:
            length = int(self.server.stdout.readline().split()[1])
            while self.server.stdout.readline().strip():
                pass
            if is_wanted(message := json.loads(self.server.stdout.read(length))):
                return message

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.send(method, params, id=1)
        return self.wait(lambda message: "id" in message)["result"]

    def diagnostics(self, version: int) -> list[dict[str, Any]]:
        return self.wait(lambda message: message.get("params", {}).get("version") == version)["params"]["diagnostics"]


@contextmanager
def opened(uri: str, text: str) -> Iterator[Client]:
    """A new server, which has checked this document."""
    command = [sys.executable, "-m", "grammarc_lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        client = Client(server)
        client.ask("initialize", {"capabilities": {}})
        client.send("initialized", {})
        item = {"uri": uri, "languageId": "grm", "version": 0, "text": text}
        client.send("textDocument/didOpen", {"textDocument": item})
        client.diagnostics(0)
        yield client


@benchmark
def keystrokes(folder: Path) -> Iterator[Row]:
    for (name, path), allow in product((("ATIS", ATIS), ("CommandTalk", COMMANDTALK)), (False, True)):
        text = path.read_text("latin-1")
        theirs, _ = timed(lambda: nltk.CFG.fromstring(text))
        if allow:
            name, text = f"{name} with %allow", f"%allow undefined-symbol\n{text}"
        with opened(uri := (folder / "edited.grm").as_uri(), text) as client:
            times, same = _session(client, uri, text.split("\n"))
        for work, own in times.items():
            note = ("as a fresh check" if same else "DIFFERENT") if work.startswith("Keystroke") else ""
            yield Row(
                f"{work}, 95th percentile, {name}", sorted(own)[len(own) * 95 // 100], "NLTK loading", theirs, 4, note
            )


def _session(client: Client, uri: str, lines: list[str]) -> tuple[dict[str, list[float]], bool]:
    """In rules all over the file: a symbol is typed, a new rule is begun, and a rule is removed."""
    chance = random.Random(0)
    times: dict[str, list[float]] = {"Keystroke to diagnostics": [], "Completion": [], "Hover": []}
    for version in range(1, _EDITS + 1):
        line, other = chance.sample([n for n, each in enumerate(lines) if " -> " in each and each[0] != "#"], 2)
        old, symbol = lines[line], lines[other].split()[0]
        new = chance.choice([f"{old} {symbol}", f"{old} {symbol[:2]}", f"{old}\n{symbol} -> 'new'", f"{old} '", ""])
        lines[line : line + 1] = new.split("\n")
        began = time.perf_counter()
        found = client.change(uri, version, line, len(old), new)
        times["Keystroke to diagnostics"].append(time.perf_counter() - began)
        for work, character in (("Completion", len(old)), ("Hover", 0)):
            where = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
            began = time.perf_counter()
            client.ask(f"textDocument/{work.lower()}", where)
            times[work].append(time.perf_counter() - began)
    fresh = [(each.message, each.line - 1) for each in grammarc.check_text("\n".join(lines))]
    return times, fresh == [(each["message"].split("\n")[0], each["range"]["start"]["line"]) for each in found]
