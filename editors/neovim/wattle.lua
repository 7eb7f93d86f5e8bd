-- Wattle for Neovim 0.12. Copy this to ~/.config/nvim/plugin/wattle.lua.
vim.filetype.add({ extension = { wat = "wat", wast = "wat" } })

vim.lsp.config("wattle", {
  cmd = { "wattle", "lsp" },
  filetypes = { "wat" },
  root_markers = { "wattle.toml", ".git" },
  settings = { wattle = {} }, -- such as { closedWorld = true }
})
vim.lsp.enable("wattle")
