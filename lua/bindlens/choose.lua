local choices = require("bindlens.choices")
local server = require("bindlens.server")

local M = {}

local function choose(buffer, items, prompt, format_item, to_choice)
  if #items == 0 then
    vim.notify("bindlens has nothing to choose from for this file.")
    return
  end
  vim.ui.select(items, { prompt = prompt, format_item = format_item }, function(item)
    if item then
      choices.make(buffer, to_choice(item))
    end
  end)
end

local function marked(chosen, text)
  return (chosen and "* " or "  ") .. text
end

--- A kept choice should not go stale, so it names no more than it must.
local function choice_of(build, builds, scope)
  local choice = { variant = build.variant, entry = build.entry }
  if vim.iter(builds):any(function(other) return other.compiler ~= build.compiler end) then
    choice.compiler = build.compiler
  end
  -- To pick another variant or entry point is not to pick a target for every other shader.
  if scope == "file" or build.active or build.target ~= builds[1].target then
    choice.target, choice.scope = build.target, scope
  end
  return choice
end

--- The target holds for the workspace, unless it is chosen for this file only.
function M.build(buffer, for_this_file)
  server.ask(buffer, "bindlens/builds", {}, function(answer)
    choose(buffer, answer.builds, "Show bindings for", function(build)
      return marked(build.active, server.describe(build))
    end, function(build)
      return choice_of(build, answer.builds, for_this_file and "file" or "workspace")
    end)
  end)
end

--- Lists the lines that give the active build's flags, in the window's location list.
function M.flags(buffer)
  server.ask(buffer, "bindlens/builds", {}, function(answer)
    local items = vim.tbl_map(function(source)
      local text = source.flags .. (source.certain and "" or " (uncertain)")
      return { filename = source.path, lnum = source.line + 1, text = text }
    end, answer.builds[1] and answer.builds[1].sources or {})
    if #items == 0 then
      vim.notify("No file gives flags for this shader.")
      return
    end
    vim.fn.setloclist(0, {}, " ", { title = "Where the flags come from", items = items })
    vim.cmd.lopen()
  end)
end

function M.includer(buffer)
  server.ask(buffer, "bindlens/builds", { includers = true }, function(answer)
    choose(buffer, answer.includers, "Analyse this header through", function(uri)
      return marked(uri == answer.includer, vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:."))
    end, function(uri)
      return { includer = uri }
    end)
  end)
end

function M.forget(buffer)
  choices.make(buffer, { scope = "workspace" })
end

return M
