vim.lsp.enable("grammarc")
