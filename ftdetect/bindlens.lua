vim.filetype.add({
  extension = { hlsl = "hlsl", hlsli = "hlsl", fxh = "hlsl", slangh = "shaderslang" },
})
