import json
from pathlib import Path

import pytest

from editors.generate import FOLDER
from tests.highlighting import assert_colours

GROUPS = """
vim.cmd.edit("sample.grm")
local groups = {}
for row, line in ipairs(vim.fn.getline(1, "$")) do
  for _, column in ipairs(vim.str_utf_pos(line .. "\\n")) do
    table.insert(groups, (vim.fn.synIDattr(vim.fn.synID(row, column, 1), "name"):gsub("grmPlain", "")))
  end
end
io.write(vim.json.encode(groups))
"""


@pytest.fixture
def nvim(needs, run):
    needs("nvim")
    return lambda script: run("nvim", "--clean", "--cmd", f"set runtimepath+={FOLDER / 'neovim'}", "-l", script)


def test_colours(nvim):
    Path("groups.lua").write_text(GROUPS)
    assert_colours(json.loads(nvim("groups.lua")), lambda role: f"grm{role.title()}")


def test_an_editing_session(nvim):
    nvim(Path(__file__).with_name("neovim.lua"))
