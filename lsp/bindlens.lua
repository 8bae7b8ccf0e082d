---@type vim.lsp.Config
return {
  cmd = { "bindlens", "serve" },
  filetypes = { "hlsl", "shaderslang", "glsl" },
  root_markers = { "bindlens.toml", "compile_commands.json", ".git" },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
}
