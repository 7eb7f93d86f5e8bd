-- Drives the set-up in headless Neovim, from the checkout's root with wattle on the PATH.
dofile("editors/neovim/wattle.lua")
vim.cmd("filetype on")

local function await(what, condition)
  assert(vim.wait(60000, condition), "timed out waiting for " .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function choose(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
end

vim.cmd.edit("examples/mistake.wat")
await("an error", function() return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) == 1 end)

vim.cmd.edit("examples/shapes.wat")
local source, original = vim.api.nvim_get_current_buf(), text(0)
await("the server", function() return #vim.lsp.get_clients({ bufnr = source }) == 1 end)
vim.fn.search("\\$item")
local hover = vim.lsp.buf_request_sync(source, "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-8"), 60000)
assert(select(2, next(hover)).result.contents.value:find("`(ref $circle)`", 1, true), vim.inspect(hover))

choose("Preview: Refine field types")
await("the preview", function() return vim.bo.filetype == "diff" end)
assert(text(0):find("+    (field $item (ref $circle))", 1, true), text(0))
assert(text(source) == original, "the preview edited its source")

vim.api.nvim_set_current_buf(source)
vim.fn.cursor(1, 1)
vim.fn.search("\\$item")
choose("Refine field types")
await("the edit", function() return text(source):find("(field $item (ref $circle)) ;; only circles", 1, true) ~= nil end)
print("Neovim: diagnostics, hover, a preview and an applied pass work\n")
