local server = require("bindlens.server")

local M = {}

local function choose(buffer, items, prompt, format_item, to_choice)
  if #items == 0 then
    vim.notify("bindlens has nothing to choose from for this file.")
    return
  end
  vim.ui.select(items, { prompt = prompt, format_item = format_item }, function(item)
    if item then
      server.ask(buffer, "bindlens/choose", to_choice(item))
    end
  end)
end

local function marked(chosen, text)
  return (chosen and "* " or "  ") .. text
end

function M.build(buffer)
  server.ask(buffer, "bindlens/builds", {}, function(answer)
    choose(buffer, answer.builds, "Show bindings for", function(build)
      return marked(build.active, server.describe(build))
    end, function(build)
      return { compiler = build.compiler, target = build.target, variant = build.variant, entry = build.entry }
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

return M
