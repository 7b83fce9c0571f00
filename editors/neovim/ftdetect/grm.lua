vim.filetype.add({ extension = { grm = "grm", pcfg = "grm", fcfg = "grm" } })
