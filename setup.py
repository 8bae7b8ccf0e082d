"""Compiles the parsers. They are one plain shared library, so one wheel serves every Python 3."""

import os
import runpy

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

library_name = runpy.run_path("server/bindlens/syntax/library.py")["library_name"]


class BuildLibrary(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")[:-1], library_name())

    def get_export_symbols(self, ext: Extension) -> list[str]:
        return []  # parser.c exports its own; there is no PyInit_ function


class AnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


folders = ("grammar/src", "grammar/wgsl/src")
parser = Extension(
    "bindlens.syntax.shader",
    sources=[f"{folder}/{name}" for folder in folders for name in ("parser.c", "scanner.c")],
    depends=[f"{folder}/tree_sitter/parser.h" for folder in folders],
)
# grammar/build_wheel.py brings ready-built libraries for every platform instead.
if os.environ.get("BINDLENS_PREBUILT"):
    setup()
else:
    setup(ext_modules=[parser], cmdclass={"build_ext": BuildLibrary, "bdist_wheel": AnyPython})
