--- The binding map as lines of text.
local server = require("bindlens.server")
local optional = server.optional

---@alias bindlens.Line { text: string, highlight?: string, location?: lsp.Location, fold?: string }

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
    table.insert(lines, { text = text:gsub("%s+$", ""), highlight = row.highlight, location = optional(row.location), fold = row.fold })
  end
end

-- A server of the first release gives fewer fields, so those that came later have defaults here.
local function is_shared(occupant, cell)
  return vim.F.if_nil(occupant.shared, #cell.occupants > 1)
end

--- As in "blur: $Params" or "cascades[4]".
local function title(named)
  return ((named.entry or "") ~= "" and named.entry .. ": " or "") .. named.name .. (named.array or "")
end

local function remarks(occupant, cell)
  local words = vim.tbl_filter(function(flag)
    return occupant[flag]
  end, { "automatic", "hidden", "unused", "unsure" })
  if is_shared(occupant, cell) then
    table.insert(words, 1, cell.clash and "OVERLAP" or "shared")
  end
  return table.concat(vim.list_extend(words, occupant.marks or {}), ", ")
end

--- Those who overlap stay even if they are unused.
local function slot_rows(target, hide_unused)
  local rows, space = {}, nil
  local function add(heading, row)
    table.insert(row, 1, heading ~= space and heading or "")
    table.insert(rows, row)
    space = heading
  end
  for _, row in ipairs(target.rows) do
    for _, cell in ipairs(row.cells) do
      if #cell.occupants == 0 then
        add(row.space, { cell.label, "(free)", highlight = "Comment" })
      end
      for _, one in ipairs(cell.occupants) do
        local clashes = cell.clash and is_shared(one, cell)
        local highlight = clashes and "DiagnosticError" or one.unused and "Comment" or nil
        if clashes or not (hide_unused and one.unused) then
          add(row.space, { one.slot, title(one), one.type, remarks(one, cell), highlight = highlight, location = one.location })
        end
      end
    end
  end
  return rows
end

local function facts(...)
  return table.concat(vim.iter({ ... }):filter(function(fact)
    return fact
  end):totable(), ", ")
end

local function padding_of(part)
  return (optional(part.padding) or 0) > 0 and part.padding .. " padding"
end

local function size_of(buffer)
  local tail, mark = optional(buffer.tail), buffer.unsure and "?" or ""
  if tail then
    return ("%d + %d%s × n bytes"):format(tail.offset, tail.stride, mark)
  end
  return optional(buffer.stride) and "stride " .. buffer.stride .. mark or buffer.size .. mark .. " bytes"
end

local function byte_rows(buffer)
  return vim.tbl_map(function(run)
    local name, host = optional(run.name), optional(run.host)
    return {
      run.offset .. (run.unsure and "?" or ""),
      name or "(padding)",
      run.type,
      facts(run.size .. " bytes", optional(run.stride) ~= nil and "stride " .. run.stride, padding_of(run)),
      host and ("host %d: %s %s%s"):format(host.offset, host.type, host.name, host.differs and ", DIFFERS" or "") or "",
      fold = "1",
      highlight = not name and "Comment" or host and host.differs and "DiagnosticWarn" or nil,
      location = run.location,
    }
  end, buffer.runs)
end

---@return bindlens.Line[]
return function(map, hide_unused)
  local lines = {}
  for _, target in ipairs(map.targets) do
    table.insert(lines, { text = server.describe(target.build), highlight = "Title" })
    for _, doubt in ipairs(target.doubts) do
      table.insert(lines, { text = "  depends on " .. doubt:gsub("%s+", " "), highlight = "DiagnosticWarn" })
    end
    add_table(lines, slot_rows(target, hide_unused))
    for _, buffer in ipairs(target.buffers) do
      if not (hide_unused and buffer.unused) then
        local text = ("  %s: %s"):format(title(buffer), facts(buffer.packing, size_of(buffer), padding_of(buffer), buffer.unused == true and "unused"))
        vim.list_extend(lines, { { text = "" }, { text = text, highlight = "Identifier", location = optional(buffer.location), fold = ">1" } })
        for _, host in ipairs(buffer.hosts or {}) do
          local said = ("    host struct %s: %s"):format(host.name, (host.verdict:gsub("%s+", " ")))
          table.insert(lines, { text = said, highlight = host.differs and "DiagnosticWarn" or "Comment", location = host.location, fold = "1" })
        end
        add_table(lines, byte_rows(buffer))
      end
    end
    table.insert(lines, { text = "" })
  end
  return #lines > 0 and lines or { { text = "bindlens has no layout for this file." } }
end
