-- Neovim knows the file type, but not how it is commented.
if vim.bo.commentstring == "" then
  vim.bo.commentstring = "// %s"
end
