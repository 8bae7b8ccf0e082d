"""The command line's grammar and help."""

import argparse
import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from typing import NoReturn

from bindlens import __version__
from bindlens.cli.terminal import harmless, write
from bindlens.generate.options import OutputLanguage
from bindlens.invocation import Target

_DESCRIPTION = """\
Shows where slangc, dxc, fxc, glslang and Tint will bind each shader resource,
and finds binding mistakes. It needs no set-up, and never runs a compiler."""
_EXAMPLES = """\
examples:
  bindlens layout lit.hlsl        the slots and byte offsets of one shader
  bindlens check .                the mistakes in every shader below this folder
  bindlens find t7 space2         who has this slot
  bindlens diff main...           what has moved since this branch left main
  bindlens generate -o gpu.hpp .  C++ structs and constants for those shaders
  bindlens check -- dxc -T ps_6_6 -E main -spirv lit.hlsl
                                  exactly as this command line would compile it

`bindlens COMMAND --help` says more."""
_SOURCES = """\
A shader is compiled as bindlens.toml or compile_commands.json says, or else as
its code suggests. Instead of paths, a compiler's command line may follow `--`."""

_SEARCHES = """\
examples:
  bindlens find albedo
  bindlens find t7 space2 shaders/
  bindlens find set 1 binding 3
  bindlens find --free t space2

exit status: 0 found, 1 nothing found, 2 could not run"""
_GENERATES = f"""\
examples:
  bindlens generate -o src/gpu.hpp --namespace gpu shaders/
  bindlens generate --language rust --pipeline-layouts sky.vert sky.frag
  bindlens generate --check       the [[generate]] entries of bindlens.toml

{_SOURCES}

exit status: 0 done, 1 --check found a stale file, 2 could not run, or a number is unsure"""
_WITH_COMMAND_LINE = ("layout", "check", "generate")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(harmless(message))  # It may quote a file's name.


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options. The words after `--`, if there is one, are in `command_line`."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):  # argparse would ignore a failure to write the help.
            return _parse(arguments)
    except SystemExit:
        if printed.getvalue():
            write(printed.getvalue())
        raise


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    at = arguments.index("--") if "--" in arguments else len(arguments)
    parser = _parser()
    options, rest = parser.parse_known_args(arguments[:at])
    if options.command == "find" and not any(word.startswith("-") for word in rest):
        options.words += rest  # argparse takes no more words once an option has come between.
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if options.command is None:
        parser.print_help()
        parser.exit(2)
    options.command_line = list(arguments[at + 1 :]) if at < len(arguments) else None
    if options.command_line is not None and options.command not in _WITH_COMMAND_LINE:
        parser.error("only `layout`, `check` and `generate` take a command line after `--`")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "bindlens",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"bindlens {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, (summary, epilog, fill) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        fill(command)
    return parser


def _layout(parser: argparse.ArgumentParser) -> None:
    _shaders(parser)
    _format(parser, "text", "json")
    about = "also the headers' offsets and unused resources"
    parser.add_argument("--all", action="store_true", help=about)
    _choices(parser)


def _generate(parser: argparse.ArgumentParser) -> None:
    _shaders(parser)
    add = parser.add_argument
    languages = [language.value for language in OutputLanguage]
    add("--language", choices=languages, help="default: that of the output's extension")
    add("--namespace", metavar="NAME", help="put everything in this namespace or module")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--check", action="store_true", help="write nothing, and fail if the file is stale")
    about = "also Vulkan's set layouts, a root signature, or WebGPU's bind group layouts"
    add("--pipeline-layouts", action="store_true", help=about)
    add("--depfile", metavar="FILE", help="list the files that were read, for Make or Ninja")
    _choices(parser)


def _choices(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--variant", metavar="NAME", help='only this variant, as in "SHADOWS=1"')
    add("--includer", metavar="FILE", help="the shader through which to see a header")


def _check(parser: argparse.ArgumentParser) -> None:
    _shaders(parser)
    _format(parser, "text", "concise", "json", "sarif", "github")
    parser.add_argument("--all", action="store_true", help="show infos and hints too")
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning", "unsure"),
        default="warning",
        help="the least that gives status 1; unsure includes skipped files (default: warning)",
    )
    parser.add_argument("--baseline", metavar="FILE", help="hide the findings that it lists")
    parser.add_argument("--update-baseline", action="store_true", help="write that file")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--fix", action="store_true", help="apply the fixes that move no binding")
    add("--diff", action="store_true", help="print those fixes as a patch, and change nothing")


def _diff(parser: argparse.ArgumentParser) -> None:
    about = "default: HEAD; `main...` is where this branch left main"
    parser.add_argument("revision", nargs="?", default="HEAD", metavar="REV", help=about)
    _format(parser, "text", "json", "markdown")
    _guesses(parser)


def _find(parser: argparse.ArgumentParser) -> None:
    about = "a part of a name, or a slot; then the shaders or folders to search (default: .)"
    parser.add_argument("words", nargs="*", metavar="WORD", help=about)
    parser.add_argument("--free", action="store_true", help="list the slots that nothing holds")
    _format(parser, "text", "json")
    _guesses(parser)


def _explain(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="without it, list the rules")


def _init(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="default: .")


def _serve(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")


def _shaders(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="shaders, headers or folders (default: .)")
    add("--compile-commands", metavar="FILE", help="take every command line in this database")
    _guesses(parser)


def _guesses(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how shaders are compiled")
    add = partial(group.add_argument, action="append", default=[])
    add("-D", dest="defines", metavar="NAME[=VALUE]", help="define a macro in every shader")
    add("-I", dest="include_paths", metavar="FOLDER", help="look here for includes and imports")
    add(
        "--target",
        dest="targets",
        choices=[target.value for target in Target],
        metavar="API",
        help="for shaders that have no command line: one of %(choices)s; may be repeated",
    )


def _format(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")


_COMMANDS = {
    "layout": ("show each resource's slot and each member's offset", _SOURCES, _layout),
    "check": (
        "report binding mistakes",
        f"{_SOURCES}\n\nexit status: 0 clean, 1 errors or warnings, 2 could not run",
        _check,
    ),
    "diff": (
        "list the slots and offsets that differ from a git revision",
        "It covers the shaders below the current folder, and leaves the checkout alone.\n\n"
        "exit status: 0 nothing that existed has moved, 1 something has,\n"
        "2 could not run, or could not compare a shader that has changed",
        _diff,
    ),
    "find": ("say who has a slot, or where a resource is bound", _SEARCHES, _find),
    "generate": ("write the host's structs and constants", _GENERATES, _generate),
    "explain": ("say what a rule finds, and what to do about it", None, _explain),
    "init": ("start a bindlens.toml with what could not be inferred", None, _init),
    "serve": ("run the language server on standard input and output", None, _serve),
}
