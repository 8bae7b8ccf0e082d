local function command(name, desc, module, action, bang)
  vim.api.nvim_create_user_command(name, function(call)
    require(module)[action](vim.api.nvim_get_current_buf(), call.bang)
  end, { desc = desc, bang = bang })
end

command("BindlensMap", "Show the binding map", "bindlens.map", "open")
command("BindlensBuild", "Choose the compiler, target and variant; with ! for this file only", "bindlens.choose", "build", true)
command("BindlensFlags", "List where the flags come from", "bindlens.choose", "flags")
command("BindlensIncluder", "Choose the shader that includes this header", "bindlens.choose", "includer")
command("BindlensForget", "Forget this file's choices and the workspace's target", "bindlens.choose", "forget")

-- Not in `on_attach`, which a user's configuration may replace.
vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("bindlens.choices", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "bindlens" then
      require("bindlens.choices").replay(client, event.buf)
    end
  end,
})
