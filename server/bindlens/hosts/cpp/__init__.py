"""C and C++.

A file is preprocessed with its headers (`headers`), and the result is outlined by its braces
(`outline`, `unit`). Only the statements that a struct needs are parsed (`syntax`) and resolved
(`names`, `resolver`). The struct is laid out (`records`, `abi`) under each ABI and option that the
source leaves open, and is in doubt from where the results part. Start at `reader`.
"""
