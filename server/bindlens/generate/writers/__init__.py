"""One writer for each language. Each has its `CONVENTIONS`, and a function `write`."""
