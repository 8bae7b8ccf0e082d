-- Run by test_neovim.py in an empty folder, with the name of one scenario.
vim.lsp.enable("bindlens")

local function wait_for(what, probe)
  local found
  assert(vim.wait(30000, function()
    found = probe()
    return found
  end, 10), "never saw " .. what)
  return found
end

local function open(name, lines)
  vim.fn.writefile(lines, name)
  vim.cmd.edit(name)
  wait_for("the server", function()
    return vim.lsp.get_clients({ name = "bindlens", bufnr = 0 })[1]
  end)
  return vim.api.nvim_get_current_buf()
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function wait_for_text(buffer, text)
  wait_for(text, function()
    return text_of(buffer):find(text, 1, true)
  end)
end

local function wait_for_hint(buffer, label)
  return wait_for("the hint " .. label, function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = buffer })):find(function(hint)
      return hint.inlay_hint.label == label
    end)
  end).inlay_hint
end

local function wait_for_diagnostics(count)
  wait_for(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

--- Makes the next list choose the entry that holds this text.
local function will_select(text)
  vim.ui.select = function(items, options, on_choice)
    on_choice(assert(vim.iter(items):find(function(item)
      return options.format_item(item):find(text, 1, true)
    end)))
  end
end

local MAIN = "float4 main() : SV_Target { return albedo.Load(0) + normals.Load(0); }"
local NOT_ASCII = "/* é 漢字 😀 */ "
local scenarios = {}

--- Gives the server time to attach, which it must not.
local function open_unserved(name, lines)
  vim.fn.writefile(lines, name)
  vim.cmd.edit(name)
  vim.wait(100)
  assert(#vim.lsp.get_clients({ bufnr = 0, _uninitialized = true }) == 0, name)
end

local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params(0)
  return assert(vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync(method, params, 30000, 0)).result
end

function scenarios.file_types()
  local files = require("bindlens.files")
  for filetype, extensions in pairs(files.shaders) do
    for _, extension in ipairs(extensions) do
      open("a." .. extension, { "" })
      assert(vim.bo.filetype == filetype, extension)
      assert(vim.bo.commentstring == "// %s" or not (filetype == "glsl" or filetype == "shaderslang"), extension)
    end
  end
  for _, extension in ipairs(files.ambiguous) do
    open("a." .. extension, { "#version 450" })
    assert(vim.bo.filetype == "glsl", extension)
    open("b." .. extension, { MAIN })
    assert(vim.bo.filetype == "hlsl", extension)
  end
  for _, extension in ipairs(files.headers) do
    open("a." .. extension, { "Texture2D albedo;" })
    assert(not files.shaders[vim.bo.filetype], extension)
  end
  open_unserved("Program.fs", { "let square x = x * x" })
  assert(vim.bo.filetype == "fsharp")
  for _, extension in ipairs({ "cpp", "rs", "cs" }) do
    local host = open("main." .. extension, { "struct Host {}" })
    assert(not vim.lsp.inlay_hint.is_enabled({ bufnr = host }), extension)
  end
  open_unserved("Cargo.toml", { "[package]" })
end

function scenarios.no_shaders()
  open_unserved("host.h", { "struct Host {};" })
end

function scenarios.cpp_header()
  local code = { '#include "shared.h"', "Texture2D normals;", MAIN }
  vim.fn.writefile(code, "lit.hlsl")
  local header = open("shared.h", { "Texture2D albedo;" })
  wait_for_hint(header, "t0")
  assert(vim.bo.filetype == "cpp")
  vim.api.nvim_buf_set_lines(header, 0, 1, false, { "Texture2D albedo : register(t1);" })
  wait_for_hint(open("lit.hlsl", code), "t0") -- from the unsaved header
  local host = open("host.h", { "struct Host {};" })
  assert(#ask("bindlens/builds", {}).builds == 0)
  assert(not vim.lsp.inlay_hint.is_enabled({ bufnr = host }))
end

function scenarios.configuration()
  local buffer = open("bindlens.toml", { "version = 1", "defines = []" })
  vim.api.nvim_buf_set_lines(buffer, 1, 2, false, { "defnies = []" })
  local found = wait_for_diagnostics(1)[1]
  assert(found.lnum == 1 and found.message:find("'defines'"), found.message)
end

local TWO = { "SamplerState wrap;", "Texture2D albedo;" }
local FOGGY = { "#if FOG", "Texture2D fog;", "#endif", "Texture2D albedo;" }
local HEADER = { "Texture2D noise;" }

function scenarios.make_choices()
  for name, before in pairs({ one = "", two = "Texture2D first[5];" }) do
    local main = '[shader("fragment")] float4 main() : SV_Target { return noise.Load(0); }'
    vim.fn.writefile({ before, '#include "shared.slangh"', main }, name .. ".slang")
  end
  local buffer = open("foggy.slang", FOGGY)
  wait_for("the switch", function()
    return #ask("bindlens/builds", {}).builds > 4
  end)
  will_select("FOG=1")
  vim.cmd.BindlensBuild()
  wait_for_hint(buffer, "t1")
  buffer = open("shared.slangh", HEADER)
  will_select("two.slang")
  vim.cmd.BindlensIncluder()
  wait_for_hint(buffer, "t5")
  buffer = open("own.slang", TWO)
  will_select("Metal")
  vim.cmd.BindlensBuild({ bang = true })
  wait_for_hint(buffer, "texture(0)")
  buffer = open("lit.slang", TWO)
  will_select("Vulkan")
  vim.cmd.BindlensBuild()
  wait_for_hint(buffer, "set 0, binding 1")
end

--- In a second Neovim, after `make_choices`.
function scenarios.find_choices()
  wait_for_hint(open("own.slang", TWO), "texture(0)")
  wait_for_hint(open("foggy.slang", FOGGY), "set 0, binding 1")
  wait_for_hint(open("shared.slangh", HEADER), "set 0, binding 1") -- after the array
  local buffer = open("never_seen.slang", TWO)
  wait_for_hint(buffer, "set 0, binding 1")
  vim.cmd.BindlensForget()
  wait_for_hint(buffer, "t0")
end

function scenarios.references()
  vim.fn.mkdir("passes")
  vim.fn.writefile({ '#include "../material.hlsli"', MAIN }, "passes/far.hlsl")
  vim.fn.writefile({ '#include "material.hlsli"', MAIN }, "near.hlsl")
  open("material.hlsli", { "Texture2D albedo;", "Texture2D normals;" })
  vim.fn.search("albedo")
  vim.lsp.buf.references({ includeDeclaration = false })
  local places = vim.tbl_map(function(item)
    return ("%s:%d:%d"):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum, item.col)
  end, wait_for("the references", function()
    return #vim.fn.getqflist() > 0 and vim.fn.getqflist()
  end))
  table.sort(places)
  assert(vim.deep_equal(places, { "far.hlsl:2:36", "near.hlsl:2:36" }), vim.inspect(places))
end

function scenarios.fix()
  local before = NOT_ASCII .. "Texture2D normals : "
  local buffer = open("lit.hlsl", { "Texture2D albedo : register(t0);", before .. "register(t5);", MAIN })
  vim.api.nvim_buf_set_text(buffer, 1, #before + 10, 1, #before + 11, { "0" })
  local found = wait_for_diagnostics(1)[1]
  assert(found.code == "binding-overlap" and found.lnum == 1 and found.col == #before, vim.inspect(found))
  vim.api.nvim_win_set_cursor(0, { 2, found.col })
  will_select("Move 'normals' to t1")
  vim.lsp.buf.code_action()
  wait_for_diagnostics(0)
  assert(vim.fn.getline(2) == before .. "register(t1);")
end

function scenarios.copy()
  open("fog.hlsl", { "cbuffer Fog : register(b0) { float depth; float4 color; }" })
  vim.api.nvim_win_set_cursor(0, { 1, #"cbuffer F" })
  will_select("Copy 'Fog'")
  local choose_action = vim.ui.select
  vim.ui.select = function(...)
    will_select("Rust")
    choose_action(...)
  end
  vim.lsp.buf.code_action()
  wait_for("the declaration", function()
    return vim.fn.getreg('"'):find("offset_of!(Fog, color) == 16", 1, true)
  end)
end

function scenarios.hover_and_hints()
  local declaration = NOT_ASCII .. "Texture2D normals"
  local buffer = open("lit.hlsl", { "Texture2D albedo : register(t0);", declaration .. ";", MAIN })
  local hint = wait_for_hint(buffer, "t1")
  assert(hint.position.line == 1 and hint.position.character == #declaration + 1, vim.inspect(hint))
  vim.api.nvim_win_set_cursor(0, { 2, #declaration - #"normals" })
  vim.lsp.buf.hover()
  local float = wait_for("the hover", function()
    return vim.b[buffer].lsp_floating_preview
  end)
  local shown = text_of(vim.api.nvim_win_get_buf(float))
  assert(shown:find("Direct3D 12 +t1") and shown:find("after `albedo`"), shown)
end

function scenarios.map()
  local shader = open("lit.slang", { "Texture2D albedo : register(t2);", NOT_ASCII .. "cbuffer Fog { float a; float4 b; };" })
  vim.cmd.BindlensMap()
  local map = wait_for("the map", function()
    return vim.bo.filetype == "bindlens-map" and vim.api.nvim_get_current_buf()
  end)
  assert(text_of(map):find("t0%-t1 +%(free%)") and text_of(map):find("4 +%(padding%) +12 bytes"), text_of(map))
  vim.api.nvim_buf_set_text(shader, 0, 29, 0, 30, { "7" })
  wait_for_text(map, "t0-t6")
  vim.fn.search("Fog")
  vim.cmd.normal(vim.keycode("<CR>"))
  assert(vim.api.nvim_get_current_buf() == shader and vim.fn.expand("<cword>") == "Fog")
end

function scenarios.long_map()
  local lines = { "cbuffer Spare { float spare; };", "cbuffer Blur { float weights[16];" }
  for number = 1, 100 do
    table.insert(lines, ("float4 tap%d;"):format(number))
  end
  open("blur.hlsl", vim.list_extend(lines, { "};", "float4 main() : SV_Target { return tap1; }" }))
  vim.cmd.BindlensMap()
  local map = wait_for("the map", function()
    return vim.bo.filetype == "bindlens-map" and vim.api.nvim_get_current_buf()
  end)
  assert(text_of(map):find("228 bytes, stride 16, 168 padding", 1, true) and text_of(map):find("Spare"), text_of(map))
  assert(vim.fn.foldclosed(vim.fn.search("tap50", "n")) == vim.fn.search("Blur: ", "n"))
  vim.cmd.normal("u")
  assert(not text_of(map):find("Spare") and text_of(map):find("Blur"), text_of(map))
  assert(vim.fn.foldclosed(vim.fn.search("tap50", "n")) == vim.fn.search("Blur: ", "n"))
end

function scenarios.flags()
  vim.fn.writefile({ "# Builds everything.", "slangc $file -target spirv" }, "build.sh")
  wait_for_hint(open("lit.slang", { "Texture2D albedo;" }), "set 0, binding 0")
  vim.cmd.BindlensFlags()
  assert(vim.wait(10000, function()
    return #vim.fn.getloclist(0) > 0
  end))
  local item = vim.fn.getloclist(0)[1]
  assert(item.lnum == 2 and item.text == "-target spirv", vim.inspect(item))
end

function scenarios.disk()
  vim.fn.writefile({ "Texture2D first;" }, "common.slangh")
  local buffer = open("lit.slang", { '#include "common.slangh"', "Texture2D albedo;" })
  wait_for_hint(buffer, "t1")
  vim.fn.writefile({ "Texture2D first[4];" }, "common.slangh")
  wait_for_hint(buffer, "t4")
end

function scenarios.wgsl()
  local buffer = open("pool.wgsl", {
    "struct Pool { depth: f32, tint: vec3f }",
    "@group(1) @binding(0) var<uniform> pool: Pool;",
    "var wrap: sampler;",
  })
  wait_for_hint(buffer, "offset 16")
  assert(wait_for_diagnostics(1)[1].code == "missing-binding")
end

scenarios[arg[1]]()
