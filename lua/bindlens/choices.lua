--- The user's choices, kept under stdpath("state") so that they outlive the server and the editor.
local server = require("bindlens.server")

local M = {}

--- One file for each workspace. It is read anew each time, since another Neovim may have written it.
local function store(client)
  return vim.fs.joinpath(vim.fn.stdpath("state"), "bindlens", vim.fn.sha256(client.root_dir or "") .. ".json")
end

--- A file that is absent or damaged holds no choices.
local function read(client)
  local ok, kept = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(store(client))))
  end)
  return ok and type(kept) == "table" and type(kept.files) == "table" and kept or { files = {} }
end

--- Makes a choice, and keeps what the server says is chosen now.
function M.make(buffer, choice)
  local uri = vim.uri_from_bufnr(buffer)
  server.ask(buffer, "bindlens/choose", choice, function(answer, client)
    local kept = read(client)
    kept.target = server.optional(answer.workspaceTarget)
    kept.files[uri] = next(answer.choice or {}) and answer.choice or nil
    vim.fn.mkdir(vim.fs.dirname(store(client)), "p")
    vim.fn.writefile({ vim.json.encode(kept) }, store(client))
  end)
end

--- Tells a server that has just opened a buffer what was chosen before.
function M.replay(client, buffer)
  local kept = read(client)
  if kept.target then
    server.ask(buffer, "bindlens/choose", { target = kept.target, scope = "workspace" })
  end
  local own = kept.files[vim.uri_from_bufnr(buffer)]
  if own then
    server.ask(buffer, "bindlens/choose", own)
  end
end

return M
