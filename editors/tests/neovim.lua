-- Edits typo.grm as a user would. Any failed step ends Neovim with an error.
local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 50), "timed out waiting for " .. what)
end
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end
local function diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == code
  end)
end

vim.cmd.edit("typo.grm")
wait_for("the typo", function() return diagnostic("undefined-symbol") end)
local typo = diagnostic("undefined-symbol")
assert(text():sub(typo.col + 1, typo.end_col) == "Nuon", "the range is off after an emoji")

vim.api.nvim_win_set_cursor(0, { 1, typo.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("Noun") end })
wait_for("the quick fix", function() return not text():find("Nuon") and #vim.diagnostic.get(0) == 0 end)

vim.lsp.buf.definition()
wait_for("the definition", function() return vim.fn.line(".") == 2 end)
vim.lsp.buf.rename("Animal")
wait_for("the new name", function() return not text():find("Noun") end)
vim.lsp.buf.format({ timeout_ms = 120000 })
assert(text() == "S      -> '😀' Animal\nAnimal -> 'cats'", text())

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "test main:", "    accept '😀 dogs'" })
wait_for("the failing test", function()
  return vim.iter(vim.diagnostic.get(0)):any(function(found) return found.lnum == 3 end)
end)
vim.api.nvim_buf_set_lines(0, 1, 2, true, { "Animal -> 'cats' | 'dogs'" })
wait_for("the test to pass", function() return #vim.diagnostic.get(0) == 0 end)
