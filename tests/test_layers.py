"""The import order of docs/architecture.md, and the libraries that only one layer may know."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "server/bindlens"
LAYERS = [
    "__init__",
    "limits",
    "caches",
    "garbage",
    "pace",
    "invocation",
    "doubts",
    "findings",
    "expressions",
    "source",
    "syntax",
]
LAYERS += [
    "program",
    "layout",
    "analysis",
    "compilers",
    "hosts",
    "checks",
    "generate",
    "workspace",
    "ide",
    "lsp",
    "cli",
    "__main__",
]
COMPILERS = ["slangc", "dxc", "fxc", "glslang", "tint"]
LIBRARIES = {"tree_sitter": "syntax hosts", "pygls": "lsp", "lsprotocol": "lsp", "rich": "cli"}


@cache
def imports():
    return list(_imports())


def _imports():
    for file in sorted(PACKAGE.rglob("*.py")):
        importer = file.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((importer, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from ((importer, [*node.module.split("."), a.name]) for a in node.names)


def test_a_module_imports_only_from_layers_above_it():
    upward = [
        (importer, name)
        for importer, name in imports()
        if name[0] == "bindlens"
        and name[1:] != ["__version__"]
        and LAYERS.index(name[1]) > LAYERS.index(importer[0])
    ]
    assert upward == []


@pytest.mark.parametrize(("library", "layers"), LIBRARIES.items())
def test_a_library_stays_in_its_layers(library, layers):
    assert {importer[0] for importer, name in imports() if name[0] == library} == {*layers.split()}


def test_readers_of_a_layout_reach_the_source_only_through_an_analysis():
    readers = ("checks",), ("cli",), ("ide", "binding_map"), ("ide", "byte_map"), ("ide", "wording")
    reaching = [
        (importer, name)
        for importer, name in imports()
        if name[:2] in (["bindlens", "program"], ["bindlens", "syntax"])
        and any(importer[: len(reader)] == reader for reader in readers)
    ]
    assert reaching == []


def test_no_rule_or_editor_feature_names_a_target_a_language_or_a_compiler():
    """What differs between them is in the tables of `layout/apis.py`."""
    named = [
        (file.name, node.attr)
        for folder in ("analysis", "checks", "ide")
        for file in (PACKAGE / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        if node.value.id in ("Target", "Language", "Compiler")
    ]
    assert named == []


# What these match is never a shader's text. Searches of that belong to `program/` and above.
MAY_MATCH_PATTERNS = {
    "compilers/__init__": "a program's name",
    "compilers/options": "command-line words",
    "compilers/dxc/command_line": "command-line words",
    "compilers/hlsl/registers": "the profile of a parsed `register`",
    "compilers/fxc/command_line": "command-line words",
    "compilers/glslang/command_line": "command-line words",
    "compilers/glslang/option_table": "command-line words",
    "compilers/glslang/macros": "the operand that the preprocessor found for `#version`",
    "compilers/slangc/annotations": "the profile of a parsed `register`",
    "compilers/slangc/command_line": "command-line words",
    "compilers/slangc/option_table": "command-line words",
    "checks/hosts/pair": "the name of a member",
    "ide/lookup": "the path in a binding's name",
    "ide/page": "Markdown that is being written",
}


def test_allocators_rules_and_editor_features_search_no_source():
    layers = ("layout", "analysis", "compilers", "checks", "ide")
    users = {"/".join(importer) for importer, name in imports() if name[0] == "re"}
    assert {user for user in users if user.startswith(layers)} <= MAY_MATCH_PATTERNS.keys()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_nothing_reaches_into_a_compiler(compiler):
    inside = ["bindlens", "compilers", compiler]
    importers = {importer[:2] for importer, name in imports() if name[:3] == inside}
    assert importers == {("compilers", compiler)}


def test_the_command_line_does_not_load_the_language_server():
    code = "import sys, bindlens.cli; sys.exit('pygls' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
