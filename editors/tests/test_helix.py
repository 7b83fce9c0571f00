"""Helix has no batch mode, so tmux shows its screen. A theme gives each scope a colour of its own."""

import re
import time

import pytest

from editors.generate import FOLDER, STYLES
from tests.highlighting import SAMPLE, assert_colours

COLOURS = {role: str(100 + number) for number, role in enumerate(STYLES)}


@pytest.fixture
def screen(needs, run, home):
    needs("hx", "tmux", "tree-sitter", "cc")
    run(FOLDER / "helix" / "install.sh")
    config = home.parent / "config" / "helix"
    (config / "themes").mkdir()
    theme = "".join(f'"{STYLES[role].helix}" = "{colour}"\n' for role, colour in COLOURS.items())
    (config / "themes" / "roles.toml").write_text(theme + '"ui.selection" = {}\n')
    (config / "config.toml").write_text('theme = "roles"\n[editor]\ngutters = []\ntrue-color = true\n')
    tmux = ("tmux", "-u", "-S", "../tmux", "-f", "/dev/null")

    def showing(wanted):
        deadline = time.monotonic() + 60
        while wanted not in (shown := run(*tmux, "capture-pane", "-p", "-e")):
            assert time.monotonic() < deadline, shown
            time.sleep(0.3)
        return shown

    def after(keys, wanted):
        run(*tmux, "send-keys", keys, "Enter")
        return showing(wanted)

    run(*tmux, "new-session", "-d", "-x", "160", "-y", "60", "hx")
    try:
        showing("scratch")
        yield after
    finally:
        run(*tmux, "kill-session")


def test_colours(screen):
    shown, colour, colours = screen(":open sample.grm", "weather"), "", []
    for codes, character in re.findall(r"\x1b\[([\d;:]*)m|(\S)", shown):
        if character:
            colours.append(colour)
        elif codes.startswith(("38;", "39", "0")):
            colour = codes.removeprefix("38;5;") if codes.startswith("38;") else ""
    visible = iter(colours)
    assert_colours(["" if character.isspace() else next(visible) for character in SAMPLE], COLOURS.get)


def test_server(screen):
    screen(":open typo.grm", "●")
    assert "S    -> '😀' Nuon" in re.sub(r"\x1b\[[\d;:]*m", "", screen(":format", "[+]"))
