-- Mends a misspelt variable by completion, then formats and saves. An error ends Neovim with exit code 1.
local function await(what, test) assert(vim.wait(30000, test, 20), 'timed out waiting for ' .. what) end
local function ask(method, params)
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 30000)))
  return assert(reply.result, method)
end
local function here() return vim.lsp.util.make_position_params(0, 'utf-16') end
local buffer = vim.api.nvim_get_current_buf()

await('the error', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
assert(underlined == '＄dp' and found.code == 'undefined-variable', vim.inspect(found))

vim.o.virtualedit = 'onemore'
vim.api.nvim_win_set_cursor(0, { 2, found.end_col })
for _, item in ipairs(ask('completion', here())) do
  if item.label == '$db' then vim.lsp.util.apply_text_edits({ item.textEdit }, buffer, 'utf-16') end
end
await('the error to go', function() return #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_win_set_cursor(0, { 2, found.col })
assert(ask('hover', here()).contents.value:find('podAntiAffinity'))
assert(vim.deep_equal(ask('definition', here()).range.start, { line = 0, character = 4 }))
vim.lsp.util.apply_text_edits(ask('formatting', vim.lsp.util.make_formatting_params()), buffer, 'utf-16')
vim.cmd('write | quitall')
