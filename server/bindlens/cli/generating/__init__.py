"""The parts of `bindlens generate` that deal with files and projects."""
