--- The files that the server is told about. tests/editors/test_file_types.py holds these to its table.
local M = {}

--- The extensions that only shaders have, by file type.
M.shaders = {
  hlsl = { "hlsl", "hlsli", "fx", "fxh", "usf", "ush", "compute", "cginc" },
  shaderslang = { "slang", "slangh" },
  wgsl = { "wgsl", "wesl" },
  glsl = {
    "glsl", "glsli", "glslh", "vert", "tesc", "tese", "geom", "frag", "comp",
    "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
  },
}

--- Often a shader, but also F#, PostScript or a model, so the text decides.
M.ambiguous = { "mesh", "task", "vs", "fs", "ps", "gs", "tcs", "tes", "vsh", "gsh", "fsh", "psh" }

--- These keep their file type and their own server. bindlens joins it, in case a shader includes them.
M.headers = { "h", "hh", "hpp", "hxx", "inl", "inc" }
--- Host code, whose structs are checked against the shaders.
M.hosts = { "c", "cc", "cpp", "cxx", "cppm", "ixx", "mm", "rs", "cs" }
M.header_types = { "c", "cpp", "objcpp", "rust", "cs", "pov" } -- Neovim takes an `.inc` for POV-Ray.

local MAX_ENTRIES = 20000 -- A search for shaders must not hold up the editor.
local MAX_LINES = 200
local SIGNS = {
  { "glsl", [[\v^\s*(#\s*version\s+\d|layout\s*\()|<gl_\u]] },
  { "hlsl", [[\v<(SV_\u|cbuffer>|register\s*\(|Texture2D\s*[< ]|float4\s+\w)]] },
  { "glsl", [[\v^\s*(uniform|varying|attribute|in|out)\s.*;]] },
}

local function extension(path)
  return vim.fn.fnamemodify(path, ":e"):lower()
end

--- The file type of a buffer whose text is a shader's.
function M.type_by_text(buffer)
  local lines = buffer and vim.api.nvim_buf_get_lines(buffer, 0, MAX_LINES, false) or {}
  for _, sign in ipairs(SIGNS) do
    if vim.fn.match(lines, [[\C]] .. sign[2]) >= 0 then
      return sign[1]
    end
  end
end

function M.is_header(buffer)
  return vim.list_contains(M.header_types, vim.bo[buffer].filetype)
end

local searched = {} -- by root, whether it has a shader

local function has_shaders(root)
  if searched[root] == nil then
    local wanted = vim.iter(vim.tbl_values(M.shaders)):flatten():totable()
    local function enter(folder)
      local name = vim.fs.basename(folder)
      return not vim.startswith(name, ".") and name ~= "node_modules"
    end
    local seen = 0
    searched[root] = false
    for name in vim.fs.dir(root, { depth = math.huge, skip = enter }) do
      seen = seen + 1
      searched[root] = vim.list_contains(wanted, name:match("%.(%w+)$") or "")
      if searched[root] or seen == MAX_ENTRIES then
        break
      end
    end
  end
  return searched[root]
end

--- Whether to attach to a buffer of one of the configured file types. A project without shaders starts no server.
function M.is_served(buffer, root)
  local path = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].filetype == "toml" then
    return vim.fs.basename(path) == "bindlens.toml"
  elseif not M.is_header(buffer) then
    return true
  end
  local is_running = vim.iter(vim.lsp.get_clients({ name = "bindlens" })):any(function(client)
    return client.root_dir == root
  end)
  local is_wanted = vim.list_contains(M.headers, extension(path)) or vim.list_contains(M.hosts, extension(path))
  return is_wanted and (is_running or has_shaders(root or vim.fs.dirname(path)))
end

return M
