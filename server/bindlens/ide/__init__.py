"""What an editor shows, as plain data. Nothing here knows LSP; places are paths and offsets."""
