"""Tint's command line. Whatever it writes, the layout is the one that a WebGPU host sees."""

from collections.abc import Sequence

from bindlens.compilers.options import INPUT, Given, Option, Scanner, by_name, each, unknown_flags
from bindlens.invocation import CommandError, Compiler, Entry, Invocation, Language, Target
from bindlens.program.model import Request
from bindlens.source.expansion import Settings

_SCANNER = Scanner(
    [
        Option("--entry-point -ep", 1, equals=True),
        # Tint has neither. They stand for what an engine gives its own preprocessor.
        *each("-D -I", 1, joined=True),
    ],
    ignored=[
        *(
            Option(spellings, 1, equals=True)
            for spellings in (
                *("--format -f", "--output-name -o", "--input-format", "--overrides", "--color"),
                *("--fxc", "--dxc", "--xcrun", "--hlsl-shader-model", "--skip-hash"),
            )
        ),
        *each(
            "--validate --parse-only --verbose --rename-all --print-hash --disable-workgroup-init "
            "--disable-robustness --dump-inspector-bindings --dump-ir --emit-single-entry-point"
        ),
    ],
)


def known_flags(invocation: Invocation) -> list[str]:
    return _SCANNER.flags()


def scan(arguments: Sequence[str]) -> list[Given]:
    return _SCANNER.scan(arguments[1:])


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    scanned = scan(arguments)
    given = by_name(scanned)
    if len(files := given[INPUT]) != 1:
        raise CommandError("tint takes one input file" if files else "no input file is named")
    return Invocation(
        Compiler.TINT,
        Target.WEBGPU,
        tuple(arguments),
        directory,
        (files[0].path(directory),),
        tuple(Entry(one.value) for one in given["--entry-point"][-1:]),
        tuple(one.define() for one in given["-D"]),
        tuple(one.path(directory) for one in given["-I"]),
        unknown_flags=unknown_flags(scanned),
    )


def request(invocation: Invocation) -> Request:
    settings = Settings(
        invocation.defines,
        invocation.include_paths,
        invocation.include_aliases,
        boolean_literals=True,
        wgsl=True,
    )
    return Request((invocation.files,), settings, Language.WGSL, invocation.entries)
