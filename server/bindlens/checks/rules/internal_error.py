"""bindlens itself failed on this file.

One rule or one file is affected, and everything else is still checked. The shader may be fine.

The log has the details: standard error on the command line, or the language server's output in an
editor. Please report them, with the shader if you can.
"""
