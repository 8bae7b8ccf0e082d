"""Three languages lowered to one program: modules, names, constants, types, entry points."""
