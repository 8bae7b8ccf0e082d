"""The command lines of glslang, glslangValidator and glslc."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from bindlens.compilers.glslang.option_table import GLSLANG, GLSLC, SHIFTED, STAGES
from bindlens.compilers.glslang.options import (
    Client,
    DefaultBlock,
    DefaultSet,
    Options,
    Shift,
    UniformLocation,
    options_of,
)
from bindlens.compilers.options import (
    INPUT,
    Given,
    absolute,
    decimal_or_hex,
    unknown_flags,
    unmodelled,
    vulkan_version,
)
from bindlens.invocation import (
    STAGE_EXTENSIONS,
    Affects,
    CommandError,
    Compiler,
    Entry,
    Invocation,
    Stage,
    Target,
    UnmodelledOption,
)

_PREAMBLE_LINE = re.compile(
    r"\s*#\s*(?:define\s+(?P<name>\w+(?:\(.*?\))?)(?P<body>.*)"
    r"|undef\s+(?P<removed>\w+)|extension\b.*)"
)


def known_flags(invocation: Invocation) -> list[str]:
    return (GLSLC if options_of(invocation).glslc else GLSLANG).flags()


def scan(arguments: Sequence[str]) -> list[Given]:
    words = arguments[1:]
    if _is_glslc(arguments[0]):
        return GLSLC.scan(words)
    if "-D" in words:
        raise _hlsl_error()
    return GLSLANG.scan([word.lower() if word.startswith("--") else word for word in words])


def _is_glslc(program: str) -> bool:
    return "glslc" in re.split(r"[\\/]", program)[-1].lower()


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    glslc = _is_glslc(arguments[0])
    command = _Command(directory, Options(Client.VULKAN if glslc else Client.NONE, (), glslc))
    scanned = scan(arguments)
    for given in scanned:
        command.take(given)
    return command.invocation(tuple(arguments), scanned)


def _hlsl_error() -> CommandError:
    return CommandError("glslang's HLSL front end is not modelled; give a dxc or slangc command")


class _Command:
    def __init__(self, directory: str, options: Options) -> None:
        self._directory = directory
        self._options = options
        self._files: dict[str, Stage | None] = {}
        self._defines: list[tuple[str, str | None]] = []
        self._include_paths: list[str] = []
        self._stage: Stage | None = None
        self._default_block = DefaultBlock()
        self._relaxed = False
        self._vulkan_version: tuple[int, int] | None = None
        self._unread_preambles: list[UnmodelledOption] = []

    def invocation(self, arguments: tuple[str, ...], scanned: Sequence[Given]) -> Invocation:
        if not self._files:
            raise CommandError("the command line names no shader")
        # glslc's `-fshader-stage` holds for the files after it, and glslang's `-S` for all.
        forced = None if self._options.glslc else self._stage
        stages = {path: forced or stage for path, stage in self._files.items()}
        relaxed = self._relaxed and self._options.client is Client.VULKAN
        options = replace(
            self._options,
            stages=tuple(stages.values()),
            default_block=self._default_block if relaxed else None,
        )
        if options.client is Client.NONE:  # The driver sees the source, and nothing that is mapped.
            options = replace(options, map_bindings=False, map_locations=False, shifts=())
        return Invocation(
            Compiler.GLSLANG,
            Target.VULKAN if options.client is Client.VULKAN else Target.OPENGL,
            arguments,
            self._directory,
            tuple(stages),
            _entries(stages, linked=not options.glslc),
            tuple(self._defines),
            tuple(self._include_paths),
            options=options,
            vulkan_version=self._vulkan_version,
            unmodelled=(
                *unmodelled(given for given in scanned if _reaches(given, options)),
                *self._unread_preambles,
            ),
            unknown_flags=unknown_flags(scanned),
        )

    def take(self, given: Given) -> None:
        options = self._options
        match given.name:
            case name if name == INPUT:
                self._file(given.value)
            case "-D":
                self._defines.append(given.define(""))  # unlike in C, a bare name has no value
            case "-U":
                self._defines.append((given.value, None))
            case "-P":
                self._preamble(given)
            case "-I":
                self._include_paths.append(given.path(self._directory))
            case "-S" | "-fshader-stage":
                self._stage = _stage(given.value, given)
            case "-x" if given.value == "hlsl":
                raise _hlsl_error()
            case "--client" | "--target-env" if given.value.startswith(("vulkan", "opengl")):
                self._vulkan_version = vulkan_version(given.value) or self._vulkan_version
                client = Client.VULKAN if given.value.startswith("vulkan") else Client.OPENGL
                self._options = replace(options, client=client)
            case "-R":
                self._relaxed = True
            case "--sdub":
                numbers = given.number(1, _leading_digits), given.number(2, _leading_digits)
                self._default_block = DefaultBlock(given.value, *numbers, given.text)
            case name if name in SHIFTED:
                self._options = replace(options, shifts=(*options.shifts, *self._shifts(given)))
            case _:
                self._options = _changed(options, given)

    def _file(self, name: str) -> None:
        stem, _, extension = name.rpartition(".")
        inner = stem.rpartition(".")[2]
        if extension == "hlsl":
            raise _hlsl_error()
        if extension != "conf":  # resource limits
            named = STAGE_EXTENSIONS.get(inner if extension == "glsl" else extension)
            self._files[absolute(name, self._directory)] = self._stage or named

    def _preamble(self, given: Given) -> None:
        line = given.value.partition("\n")[0].rstrip()  # glslang drops any further lines
        if match := _PREAMBLE_LINE.fullmatch(line):
            if match["name"]:
                self._defines.append((match["name"], match["body"].strip()))
            elif match["removed"]:
                self._defines.append((match["removed"], None))
        elif line:
            self._unread_preambles.append(UnmodelledOption(given.text, Affects.EVERYTHING))

    def _shifts(self, given: Given) -> list[Shift]:
        stage, first = None, 0
        if not given.value[:1].isdigit():
            # After `-S`, glslang takes every stage's name to mean that one.
            overriding = None if self._options.glslc else self._stage
            stage, first = overriding or _stage(given.value, given), 1
        read = _c_integer if self._options.glslc else _leading_digits
        numbers = [given.number(index, read) for index in range(first, len(given.values))]
        amounts = dict(zip_longest(numbers[1::2], numbers[::2]))  # by set; a later pair wins
        sort = SHIFTED[given.name]
        return [Shift(sort, stage, set_, amount, given.text) for set_, amount in amounts.items()]


def _changed(options: Options, given: Given) -> Options:
    match given.name, *given.values:
        case ("-V",):
            return replace(options, client=Client.VULKAN)
        case ("-G",):
            return replace(options, client=Client.OPENGL)
        case ("-H",) if options.client is Client.NONE:
            return replace(options, client=Client.VULKAN)
        case ("--glsl-version" | "-std", version):
            return replace(options, version=version)
        case ("--amb" | "-fauto-bind-uniforms",):
            return replace(options, map_bindings=True)
        case ("--aml" | "-fauto-map-locations",):
            return replace(options, map_locations=True)
        case ("--bindings-per-resource-type",):
            return replace(options, number_sorts_apart=True)
        case ("--rsb", *stage, _) if len(stage) < 2:
            named = _stage(stage[0], given) if stage else None
            default = DefaultSet(named, given.number(-1, _leading_digits), given.text)
            return replace(options, default_sets=(*options.default_sets, default))
        case ("--uniform-base", _):
            return replace(options, uniform_base=given.number(0, _leading_digits))
        case ("-u", text):
            name, _, digits = text.partition(":")
            if (location := _leading_digits(digits)) is None:
                raise CommandError(f"`{given.text}` is not of the form `-uNAME:LOCATION`")
            placed = UniformLocation(name, location, given.text)
            return replace(options, uniform_locations=(*options.uniform_locations, placed))
        case ("--relax-set-binding-limits",):
            return replace(options, relaxed_limits=True)
    return options


def _reaches(given: Given, options: Options) -> bool:
    """Whether an option that is in doubt can have an effect.

    Without linking nothing is mapped or shifted, and `--lto` drops varyings before they are mapped.
    """
    if given.name == "--no-link":
        renumbers = options.shifts or options.default_sets
        return bool(options.map_bindings or options.map_locations or renumbers)
    return given.name != "--lto" or options.map_locations


def _leading_digits(text: str) -> int | None:
    """glslang reads numbers with `atoi`, so it takes `0x10` for 0."""
    match = re.match(r"[0-9]{1,20}", text)
    return int(match[0]) if match else None


def _c_integer(text: str) -> int | None:
    return int(text, 8) if re.fullmatch(r"0[0-7]{1,20}", text) else decimal_or_hex(text)


def _stage(name: str, given: Given) -> Stage:
    if name not in STAGES:
        raise CommandError(f"`{given.text}`: `{name}` is not a stage")
    return STAGES[name]


def _entries(stages: dict[str, Stage | None], *, linked: bool) -> tuple[Entry, ...]:
    """`-e` only renames the entry point: in GLSL it is always `main`, once for each stage."""
    shared = linked and len(set(stages.values())) == 1 and len(stages) > 1
    entries = (Entry("main", stage, None if shared else path) for path, stage in stages.items())
    # glslang needs a stage, so a file without one is a header. glslc may find it in a pragma.
    return tuple(dict.fromkeys(entry for entry in entries if entry.stage or not linked))
