--- The binding map as lines of text.
local server = require("bindlens.server")
local optional = server.optional

---@alias bindlens.Line { text: string, highlight?: string, location?: lsp.Location }

local function add_table(lines, rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, vim.api.nvim_strwidth(cell))
    end
  end
  for _, row in ipairs(rows) do
    local text = "  "
    for column, cell in ipairs(row) do
      text = text .. "  " .. cell .. (" "):rep(widths[column] - vim.api.nvim_strwidth(cell))
    end
    table.insert(lines, { text = text:gsub("%s+$", ""), highlight = row.highlight, location = optional(row.location) })
  end
end

local function remarks(occupant, cell)
  local words = vim.tbl_filter(function(flag)
    return occupant[flag]
  end, { "automatic", "hidden", "unused", "unsure" })
  if #cell.occupants > 1 then
    table.insert(words, 1, cell.clash and "OVERLAP" or "shared")
  end
  return table.concat(words, ", ")
end

local function slot_rows(target)
  local rows, space = {}, nil
  local function add(title, row)
    table.insert(row, 1, title ~= space and title or "")
    table.insert(rows, row)
    space = title
  end
  for _, row in ipairs(target.rows) do
    for _, cell in ipairs(row.cells) do
      if #cell.occupants == 0 then
        add(row.space, { cell.label, "(free)", highlight = "Comment" })
      end
      for _, one in ipairs(cell.occupants) do
        local highlight = cell.clash and "DiagnosticError" or nil
        add(row.space, { one.slot, one.name, one.type, remarks(one, cell), highlight = highlight, location = one.location })
      end
    end
  end
  return rows
end

local function byte_rows(buffer)
  return vim.tbl_map(function(run)
    local name = optional(run.name)
    return {
      run.offset .. (run.unsure and "?" or ""),
      name or "(padding)",
      run.type,
      run.size .. " bytes",
      highlight = not name and "Comment" or nil,
      location = run.location,
    }
  end, buffer.runs)
end

---@return bindlens.Line[]
return function(map)
  local lines = {}
  for _, target in ipairs(map.targets) do
    table.insert(lines, { text = server.describe(target.build), highlight = "Title" })
    for _, doubt in ipairs(target.doubts) do
      table.insert(lines, { text = "  depends on " .. doubt:gsub("%s+", " "), highlight = "DiagnosticWarn" })
    end
    add_table(lines, slot_rows(target))
    for _, buffer in ipairs(target.buffers) do
      local size = optional(buffer.stride) and "stride " .. buffer.stride or buffer.size .. " bytes"
      local text = ("  %s: %s, %s"):format(buffer.name, buffer.packing, size)
      vim.list_extend(lines, { { text = "" }, { text = text, highlight = "Identifier", location = optional(buffer.location) } })
      add_table(lines, byte_rows(buffer))
    end
    table.insert(lines, { text = "" })
  end
  return #lines > 0 and lines or { { text = "bindlens has no layout for this file." } }
end
