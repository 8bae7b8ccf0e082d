"""Where each shader resource is bound, as slangc, dxc, fxc, glslang or Tint will bind it.

The public interface is the `bindlens` command, its JSON, its LSP methods and `bindlens.toml`.
Every module of this package is private and may change in any release.
"""

__all__ = ["__version__"]
__version__ = "0.1.0"
