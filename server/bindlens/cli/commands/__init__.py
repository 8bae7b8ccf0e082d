"""One module for each subcommand. Its `run(options)` gives the exit status."""
