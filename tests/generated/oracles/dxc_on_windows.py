"""Compiles to DXIL through dxcompiler.dll, whose path is the argument. Runs in a Windows Python.

Each line of input is the JSON of a folder and the arguments of a dxc command line. Each line of
output is the JSON of whether dxc accepts the program, its messages, and the DXIL listing.
"""

import ctypes
import json
import os
import sys
import uuid
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, c_wchar_p
from pathlib import Path

# The classes and interfaces of dxcapi.h, and the place of each method after those of IUnknown.
COMPILER = "73e22d93-e6ce-47f3-b5bf-f0664f39c1b0", "228b4687-5a6a-4730-900c-9702b2203f54"
UTILS = "6245d6af-66e0-48fd-80b4-4d271796748c", "4605c4cb-2019-492a-ada4-65f20bb7d67f"
RESULT = uuid.UUID("58346cda-dde7-4497-9461-6f87af5e0659").bytes_le
COMPILE, DISASSEMBLE = 0, 1
CREATE_DEFAULT_INCLUDE_HANDLER = 6
GET_STATUS, GET_RESULT, GET_ERROR_BUFFER = 0, 1, 2
GET_BUFFER_POINTER, GET_BUFFER_SIZE = 0, 1


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("size", c_size_t), ("encoding", c_uint))


def create(library, identifiers):
    instance = c_void_p()
    library.DxcCreateInstance(*(uuid.UUID(one).bytes_le for one in identifiers), byref(instance))
    return instance


def call(instance, method, *arguments, returns=c_int):
    methods = ctypes.cast(instance, POINTER(POINTER(c_void_p))).contents
    return ctypes.CFUNCTYPE(returns)(methods[3 + method])(instance, *arguments)


def fetch(instance, method, *arguments, kind=c_void_p):
    """Call a method whose last parameter takes its result."""
    result = kind()
    call(instance, method, *arguments, byref(result))
    return result


def content(blob):
    if not blob:
        return b""
    start = call(blob, GET_BUFFER_POINTER, returns=c_void_p)
    return ctypes.string_at(start, call(blob, GET_BUFFER_SIZE, returns=c_size_t))


def text(blob):
    return content(blob).rstrip(b"\0").decode(errors="replace")


def compile_(compiler, includes, arguments):
    source = Path(next(filter(os.path.isfile, reversed(arguments)))).read_bytes()
    words = (c_wchar_p * len(arguments))(*arguments), c_uint(len(arguments))
    result = fetch(compiler, COMPILE, byref(Buffer(source, len(source))), *words, includes, RESULT)
    messages = text(fetch(result, GET_ERROR_BUFFER))
    if fetch(result, GET_STATUS, kind=c_int).value < 0:
        return False, messages, ""
    code = content(fetch(result, GET_RESULT))
    listing = fetch(compiler, DISASSEMBLE, byref(Buffer(code, len(code))), RESULT)
    return True, messages, text(fetch(listing, GET_RESULT))


def main(path):
    library = ctypes.CDLL(path)
    compiler = create(library, COMPILER)
    includes = fetch(create(library, UTILS), CREATE_DEFAULT_INCLUDE_HANDLER)
    for line in sys.stdin:
        folder, arguments = json.loads(line)
        os.chdir(folder)
        print(json.dumps(compile_(compiler, includes, arguments)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
