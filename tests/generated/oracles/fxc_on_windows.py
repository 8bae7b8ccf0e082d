"""Compiles through d3dcompiler_47.dll, whose path is the argument. Runs in a Windows Python.

It speaks as `dxc_on_windows.py` does. fxc.exe is a thin layer over this library. Only the options
that tests use are read here, each in one word or two.
"""

import json
import os
import sys
from ctypes import WinDLL, byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

sys.path.insert(0, os.path.dirname(__file__))
from dxc_on_windows import content, text

# The bit of each option among the `D3DCOMPILE_*` flags.
BITS = {"Od": 2, "Zpr": 3, "Zpc": 4, "Gec": 12, "Gis": 13, "enable_unbounded_descriptor_tables": 20}
STANDARD_INCLUDE = c_void_p(1)


def compile_(library, arguments):
    path = next(filter(os.path.isfile, reversed(arguments)))
    values, flags, words = {"T": [], "E": ["main"], "D": []}, 0, iter(arguments)
    for word in words:
        if word[1:] in BITS:
            flags |= 1 << BITS[word[1:]]
        elif word != path:
            values[word[1]].append(word[2:] or next(words))
    defines = [part.encode() for one in values["D"] for part in [*one.split("=", 1), "1"][:2]]
    source, code, errors, listing = Path(path).read_bytes(), c_void_p(), c_void_p(), c_void_p()
    status = library.D3DCompile(
        *(source, c_size_t(len(source)), path.encode()),
        *((c_char_p * (len(defines) + 2))(*defines), STANDARD_INCLUDE),
        *(values["E"][-1].encode(), values["T"][-1].encode(), flags, 0, byref(code), byref(errors)),
    )
    if status >= 0:
        binary = content(code)
        library.D3DDisassemble(binary, c_size_t(len(binary)), 0, None, byref(listing))
    return status >= 0, text(errors), text(listing)


def main(path):
    library = WinDLL(path)
    for line in sys.stdin:
        folder, arguments = json.loads(line)
        os.chdir(folder)
        print(json.dumps(compile_(library, arguments)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
