"""Writes the host's side of shaders: structs, constants and pipeline layouts.

`collect` turns layouts into the model, `fitting` and `naming` adapt that to a language, and that
language's writer spells it. No writer knows a layout rule. Start at `output`.
"""
