--- A window that shows a shader's binding map and follows its edits.
local server = require("bindlens.server")
local to_lines = require("bindlens.text")

local M = {}

local FEW_LINES = 100 -- A longer map starts with its buffers folded.

local namespace = vim.api.nvim_create_namespace("bindlens.map")
local current -- the buffer of the map that is open
local shown = {} -- its lines
local hide_unused = false

local function fill(buffer, lines)
  shown = lines
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.tbl_map(function(line)
    return line.text
  end, lines))
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for number, line in ipairs(lines) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, number - 1, 0, { end_col = #line.text, hl_group = line.highlight })
  end
end

local function show(buffer, map, client)
  local lines = to_lines(map, hide_unused)
  fill(buffer, lines)
  vim.keymap.set("n", "u", function()
    hide_unused = not hide_unused
    show(buffer, map, client)
  end, { buffer = buffer, desc = "Hide or show unused resources" })
  vim.keymap.set("n", "<CR>", function()
    local location = lines[vim.fn.line(".")].location
    if location then
      vim.cmd.wincmd("p")
      vim.lsp.util.show_document(location, client.offset_encoding, { reuse_win = true })
    end
  end, { buffer = buffer, desc = "Go to the declaration" })
end

local function new_window()
  if current and vim.api.nvim_buf_is_valid(current) then
    vim.api.nvim_buf_delete(current, { force = true })
  end
  current = vim.api.nvim_create_buf(false, true)
  vim.bo[current].bufhidden = "wipe"
  vim.bo[current].filetype = "bindlens-map"
  local options = vim.wo[vim.api.nvim_open_win(current, true, { split = "right", style = "minimal" })][0]
  options.wrap, options.foldtext, options.foldmethod = false, "", "expr"
  options.foldexpr = "v:lua.require'bindlens.map'._fold_level(v:lnum)"
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = current, desc = "Close the map" })
  return current
end

--- Each buffer's bytes are a fold.
function M._fold_level(number)
  return shown[number] and shown[number].fold or "0"
end

function M.open(shader)
  server.ask(shader, "bindlens/bindingMap", {}, function(first, client)
    local buffer = new_window()
    show(buffer, first, client)
    vim.wo[0][0].foldlevel = #shown > FEW_LINES and 0 or 1
    -- The server publishes diagnostics after every analysis, also when there are none.
    vim.api.nvim_create_autocmd("DiagnosticChanged", {
      buffer = shader,
      callback = function()
        if not (vim.api.nvim_buf_is_valid(buffer) and vim.lsp.buf_is_attached(shader, client.id)) then
          return true
        end
        server.ask(shader, "bindlens/bindingMap", {}, function(map)
          if vim.api.nvim_buf_is_valid(buffer) then
            show(buffer, map, client)
          end
        end)
      end,
    })
  end)
end

return M
