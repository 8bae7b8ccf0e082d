local server = require("bindlens.server")

local M = {}

local LANGUAGES = {
  { label = "C++", name = "cpp" },
  { label = "Rust", name = "rust" },
  { label = "C#", name = "csharp" },
  { label = "TypeScript", name = "typescript" },
}

--- Carries out the code action: yanks a buffer's declaration, also to the clipboard if there is one.
function M.declaration(command, context)
  local options = { prompt = "Copy the declaration in", format_item = function(one) return one.label end }
  vim.ui.select(LANGUAGES, options, function(language)
    if not language then
      return
    end
    local params = { position = command.arguments[1].position, language = language.name }
    server.ask(context.bufnr, "bindlens/declaration", params, function(answer)
      if not server.optional(answer.text) then
        vim.notify("Nothing was copied: " .. answer.refusal, vim.log.levels.WARN)
        return
      end
      vim.fn.setreg('"', answer.text, "l")
      if vim.fn.has("clipboard") == 1 then
        vim.fn.setreg("+", answer.text, "l")
      end
      vim.notify("Copied as " .. language.label)
    end)
  end)
end

return M
