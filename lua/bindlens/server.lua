local M = {}

--- Sends one of the requests of docs/protocol.md about a buffer.
---@param on_answer? fun(answer: table, client: vim.lsp.Client)
function M.ask(buffer, method, params, on_answer)
  local client = vim.lsp.get_clients({ name = "bindlens", bufnr = buffer })[1]
  if not client then
    vim.notify('bindlens is not attached to this buffer. See vim.lsp.enable("bindlens").', vim.log.levels.WARN)
    return
  end
  params.textDocument = vim.lsp.util.make_text_document_params(buffer)
  client:request(method, params, function(failure, answer)
    if failure then
      vim.notify("bindlens: " .. failure.message, vim.log.levels.ERROR)
    elseif answer and on_answer then
      on_answer(answer, client)
    end
  end, buffer)
end

--- A field that may be JSON's null.
function M.optional(value)
  return value ~= vim.NIL and value or nil
end

--- As in "dxc · Vulkan · FOG=1".
function M.describe(build)
  return build.compiler .. " · " .. build.label .. (build.variant ~= "" and " · " .. build.variant or "")
end

return M
