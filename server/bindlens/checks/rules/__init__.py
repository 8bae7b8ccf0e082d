"""One rule a file. `bindlens.checks.rule` says how."""
