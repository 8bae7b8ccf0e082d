local files = require("bindlens.files")

--- Hints are turned on for a whole buffer, so in a C++ header that would bring clangd's too.
local function show_hints_once_included(client, buffer)
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    buffer = buffer,
    group = vim.api.nvim_create_augroup("bindlens.hints." .. buffer, {}),
    callback = function(event)
      if not vim.lsp.buf_is_attached(buffer, client.id) then
        return true
      end
      require("bindlens.server").ask(buffer, "bindlens/builds", {}, function(answer)
        if #answer.builds > 0 and pcall(vim.api.nvim_del_autocmd, event.id) then
          vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
        end
      end)
    end,
  })
end

---@type vim.lsp.Config
return {
  cmd = { "bindlens", "serve" },
  filetypes = { "hlsl", "shaderslang", "glsl", "wgsl", "toml", unpack(files.header_types) },
  root_markers = { "bindlens.toml", "compile_commands.json", ".git" },
  capabilities = { experimental = { ["bindlens.copyDeclaration"] = true } },
  commands = {
    ["bindlens.copyDeclaration"] = function(command, context)
      require("bindlens.copy").declaration(command, context)
    end,
  },
  root_dir = function(buffer, attach)
    local root = vim.fs.root(buffer, vim.lsp.config.bindlens.root_markers)
    if files.is_served(buffer, root) then
      attach(root)
    end
  end,
  on_attach = function(client, buffer)
    if files.is_header(buffer) then
      show_hints_once_included(client, buffer)
    else
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end,
}
