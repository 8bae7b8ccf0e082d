local function command(name, desc, module, action)
  vim.api.nvim_create_user_command(name, function()
    require(module)[action](vim.api.nvim_get_current_buf())
  end, { desc = desc })
end

command("BindlensMap", "Show the binding map", "bindlens.map", "open")
command("BindlensBuild", "Choose the compiler, target and variant", "bindlens.choose", "build")
command("BindlensFlags", "List where the flags come from", "bindlens.choose", "flags")
command("BindlensIncluder", "Choose the shader that includes this header", "bindlens.choose", "includer")
