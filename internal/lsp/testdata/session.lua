-- A user's session: make a typo, take the quick fix, open the output, and go from a field to its source.
local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "waited in vain for " .. what)
end
local function line()
  return vim.api.nvim_get_current_line()
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

vim.cmd("filetype on | edit shop/src/app.ts")
local app = vim.api.nvim_get_current_buf()
await("the server", function() return #vim.lsp.get_clients({ bufnr = app }) > 0 end)

vim.cmd("%s/replicas:/replicsa:/")
await("a diagnostic", function() return #vim.diagnostic.get(app) > 0 end)
local found = vim.diagnostic.get(app)[1]
print("marked: " .. line():sub(found.col + 1, found.end_col))

act("Change to")
await("the fix", function() return #vim.diagnostic.get(app) == 0 end)
print("fixed: " .. tostring(line():find("replicas:") ~= nil))

act("cantor: show the built output for staging")
await("the output", function() return vim.api.nvim_get_current_buf() ~= app and #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
print("shown: " .. line())

vim.fn.search("containerPort")
vim.lsp.buf.definition()
await("the source", function() return vim.api.nvim_get_current_buf() == app end)
print("defined: " .. vim.fn.expand("<cword>"))
