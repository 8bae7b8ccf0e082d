local files = require("bindlens.files")

local by_name, by_text = {}, {}
for filetype, extensions in pairs(files.shaders) do
  for _, extension in ipairs(extensions) do
    by_name[extension] = filetype
  end
end
-- A pattern is tried before Neovim's own extensions, and leaves the file to them if it gives nothing.
for _, extension in ipairs(files.ambiguous) do
  by_text[".*%." .. extension] = function(_, buffer)
    return files.type_by_text(buffer)
  end
end
vim.filetype.add({ extension = by_name, pattern = by_text })
