"""NVIDIA's ShaderMake: its `.cfg` files, and the command line that a build runs it with.

Each line of a `.cfg` is a shader, as in `blur.hlsl -T cs -E main -D WIDE={0,1}`. What all shaders
share, such as the platform and the register shifts, is on the command line.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bindlens import compilers
from bindlens.compilers.options import INPUT, Given, Option, Scanner, absolute, each
from bindlens.invocation import PROFILE_STAGES, CommandError, Compiler, Entry, FlagOrigin, Target
from bindlens.source.text import Text
from bindlens.workspace.builds import values
from bindlens.workspace.builds.flags import OPAQUE, Call, Flag, call_with
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import ExtraFlags, PartialCommand, variants
from bindlens.workspace.model import Settings


def _with_values(*spellings: str) -> list[Option]:
    return [Option(one, 1, joined=not one.startswith("--"), equals=True) for one in spellings]


_TARGET_OPTIONS = {"--compilerOptionsDXIL": Target.D3D12, "--compilerOptionsSPIRV": Target.VULKAN}
_LINE_SCANNER = Scanner(
    _with_values(
        "-T --profile", "-E --entryPoint", "-D --define", "-m --shaderModel", *_TARGET_OPTIONS
    ),
    ignored=_with_values("-o --output -O --optimization -s --outputSuffix"),
)
_SHADER_LINE = re.compile(r"\s(?:-T|--profile)[\s=]*(?:[avhdgpcm]s|lib)\b")

_DEFAULT_SHIFTS = {"s": "100", "t": "200", "b": "300", "u": "400"}
_SHIFTED_SPACES = 8
_DEFAULT_MODEL = "6_5"
_CALL_SCANNER = Scanner(
    [
        *_with_values("-p --platform", "-c --config", "-m --shaderModel", "-X --compilerOptions"),
        *_with_values("-D --define", "-I --include", "--vulkanMemoryLayout"),
        *_with_values(*(f"--{letter}RegShift" for letter in _DEFAULT_SHIFTS)),
        *map(Option, ("--noRegShifts", "--matrixRowMajor", "--slang")),
    ],
    ignored=_with_values(
        "-o --out -O --optimization",
        "--compiler --sourceDir --relaxedInclude --outputExt --retryCount",
        "--vulkanVersion --spirvExt",
    )
    + each("-b -h -B -H -f --binary --header --binaryBlob --headerBlob --force --useAPI --WX --PDB")
    + each("--embedPDB --allResourcesBound --stripReflection --hlsl2021 --slangHLSL --serial")
    + each("--flatten --continue --colorize --verbose --ignoreConfigDir --compactProgress"),
)
# For each compiler, the flag behind each of ShaderMake's options that has one.
_PLATFORMS = {
    "dxc": {"DXIL": "", "SPIRV": "-spirv"},
    "slangc": {"DXIL": "-target dxil", "SPIRV": "-target spirv"},
}
_ROW_MAJOR = {"dxc": "-Zpr", "slangc": "-matrix-layout-row-major"}


def read(text: Text, mistakes: list[Mistake]) -> dict[str, list[PartialCommand]]:
    """The partial commands of each file; none, if this is another program's `.cfg`."""
    by_file = defaultdict(list)
    for number, line in _shader_lines(text):
        try:
            for variant, arguments in variants(split_command(line)):
                origin = FlagOrigin(" ".join(arguments[1:]), text.path, number)
                file, partial = _partial_command(arguments, variant, origin)
                path = absolute(file, os.path.dirname(text.path))
                by_file[os.path.normcase(path)].append(partial)
        except CommandError as error:
            mistakes.append(Mistake(str(error), number))
    return by_file


def _shader_lines(text: Text) -> Iterator[tuple[int, str]]:
    """Which `#ifdef` holds is decided on ShaderMake's command line, so only `#if 0` hides."""
    conditions: list[bool | None] = []
    for number in range(text.line_count):
        line = text.line(number).partition("//")[0]
        match line.split():
            case ["#if" | "#ifdef", condition, *_]:
                conditions.append({"0": False, "1": True}.get(condition))
            case ["#else", *_] if conditions and conditions[-1] is not None:
                conditions[-1] = not conditions[-1]
            case ["#endif", *_] if conditions:
                conditions.pop()
            case _ if False not in conditions and _SHADER_LINE.search(line):
                yield number, line


def _partial_command(
    arguments: Sequence[str], variant: str, origin: FlagOrigin
) -> tuple[str, PartialCommand]:
    given = list(_LINE_SCANNER.scan(arguments))
    first = {option.name: option.value for option in reversed(given)}
    if INPUT not in first:
        raise CommandError("this line names no shader")
    stage = PROFILE_STAGES.get(first.get("-T", ""))
    is_old = first.get("-m") in ("6_0", "6_1")
    defines = tuple(option.value for option in given if option.name == "-D")
    return first[INPUT], PartialCommand(
        Settings(defines=defines, origins=(origin,)),
        entry=Entry(first.get("-E", "main"), stage) if stage else None,
        model=first.get("-m"),
        is_library=first.get("-T") == "lib",
        flags=tuple(
            ExtraFlags(_TARGET_OPTIONS[option.name], arguments=tuple(split_command(option.value)))
            for option in given
            if option.name in _TARGET_OPTIONS
        ),
        arguments=() if is_old else (("dxc", "-enable-16bit-types"),),  # it adds this from 6.2 on
        variant=variant,
    )


def scan_call(arguments: Sequence[str]) -> list[Given]:
    """The options of ShaderMake's own command line. Raises CommandError."""
    return list(_CALL_SCANNER.scan(arguments))


def calls(options: Sequence[Flag], origin: FlagOrigin) -> Iterator[Call]:
    """What a run of ShaderMake passes to the compiler, on each platform that it may be for."""
    last = {option.name: option for option in options}
    if "-p" not in last:
        return
    program = "slangc" if "--slang" in last else "dxc"
    platform = last["-p"].values[0]
    model = last["-m"].values[0] if "-m" in last else _DEFAULT_MODEL
    config = os.path.basename(last["-c"].values[0]) if "-c" in last else values.hole("")
    configs = tuple(f"**/{name}" for name in values.globs(config))
    for name, written in _PLATFORMS[program].items():
        if name == platform or values.has_hole(platform):
            flags = _flags(program, written, last["-p"].origin)
            for option in options:
                flags += _passed_on(option, program)
            if name == "SPIRV" and "--noRegShifts" not in last:
                flags += _shifts(last, origin)
            # Relative include paths start at the `.cfg`, from where they are inferred anyway.
            if call := call_with(program, flags, values.hole("the .cfg"), origin, configs):
                known_model = None if values.has_hole(model) else model
                target = Target.VULKAN if name == "SPIRV" else Target.D3D12
                yield call._replace(target=target, model=known_model, by_shadermake=True)


def _passed_on(option: Flag, program: str) -> list[Flag]:
    value = "".join(option.values)
    match option.name:
        case "-D":
            return _flags(program, f"-D{value}", option.origin)
        case "-X":
            with suppress(CommandError):
                return _flags(program, values.unmasked(value), option.origin)
            return [option._replace(name=OPAQUE)]
        case "--matrixRowMajor":
            return _flags(program, _ROW_MAJOR[program], option.origin)
        case "--vulkanMemoryLayout" if values.has_hole(value):
            return [option._replace(name=OPAQUE)]
        case "--vulkanMemoryLayout" if program == "dxc" or value == "scalar":
            return _flags(program, f"-fvk-use-{value}-layout", option.origin)
    return [option] if option.name == OPAQUE else []


def _shifts(options: dict[str, Flag], origin: FlagOrigin) -> list[Flag]:
    """A shift that is not given has its default, unless a word that cannot be read may give it."""
    flags = []
    for letter, default in _DEFAULT_SHIFTS.items():
        given = options.get(f"--{letter}RegShift") or options.get(OPAQUE)
        amount = "".join(given.values or given.arguments) if given else default
        named = given.origin if given else replace(origin, flag=f"--{letter}RegShift {default}")
        for space in range(_SHIFTED_SPACES):
            name, numbers = f"-fvk-{letter}-shift", (amount, str(space))
            flags.append(Flag(name, numbers, (name, *numbers), named))
    return flags


def _flags(program: str, written: str, origin: FlagOrigin) -> list[Flag]:
    given = compilers.scan_command(Compiler(program), [program, *written.split()])
    return [
        Flag(OPAQUE if one.name == INPUT else one.name, one.values, tuple(one.text.split()), origin)
        for one in given
    ]
