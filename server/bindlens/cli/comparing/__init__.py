"""The parts of `bindlens diff`. Start at `comparer`."""
