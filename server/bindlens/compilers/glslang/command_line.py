"""The command lines of glslang, glslangValidator and glslc."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

from bindlens.compilers.glslang.options import (
    Client,
    DefaultBlock,
    DefaultSet,
    Options,
    Shift,
    Sort,
)
from bindlens.compilers.options import INPUT, Given, Option, Scanner, absolute
from bindlens.invocation import (
    STAGE_EXTENSIONS,
    STAGE_NAMES,
    CommandError,
    Compiler,
    Entry,
    Invocation,
    Stage,
    Target,
)

_STAGES = STAGE_NAMES | STAGE_EXTENSIONS
_PREAMBLE_LINE = re.compile(r"\s*#\s*(?:define\s+(\w+(?:\(.*?\))?)(.*)|extension\b.*)")


def _shift_values(following: Sequence[str]) -> int:
    """`[stage] amount`, or `[stage] amount set [amount set ...]`."""
    stage = int(bool(following) and not following[0][:1].isdigit())
    numbers = len(list(takewhile(str.isdigit, following[stage:])))
    return stage + (numbers - numbers % 2 or 1)


def _default_set_values(following: Sequence[str]) -> int:
    """`set`, `stage set`, or `[stage] register set binding ...`, which only HLSL heeds."""
    if not following or following[0].isdigit():
        return 1
    stage = int(following[0] in _STAGES)
    values = takewhile(lambda word: re.fullmatch(r"[a-z]?\d+", word), following[stage:])
    return stage + max(1, len(list(values)))


def _shift_spellings(short: str, *nouns: str) -> str:
    return " ".join([short, *(f"--shift-{noun}-binding{s}" for noun in nouns for s in ("", "s"))])


_SHIFTS = {
    _shift_spellings("--ssb", "sampler") + " -fsampler-binding-base": Sort.SAMPLER,
    _shift_spellings("--stb", "texture") + " -ftexture-binding-base": Sort.TEXTURE,
    _shift_spellings("--scsb", "combined-sampler"): Sort.COMBINED,
    _shift_spellings("--sib", "image") + " -fimage-binding-base": Sort.IMAGE,
    _shift_spellings("--sub --scb", "ubo", "cbuffer")
    + " -fubo-binding-base -fcbuffer-binding-base": Sort.UNIFORM_BLOCK,
    _shift_spellings("--sbb", "ssbo") + " -fssbo-binding-base": Sort.STORAGE_BLOCK,
    _shift_spellings("--sab", "as"): Sort.ACCELERATION_STRUCTURE,
}
_SHIFTED = {spellings.split()[0]: sort for spellings, sort in _SHIFTS.items()}
_SHARED = [
    *(Option(spellings, _shift_values) for spellings in _SHIFTS),
    Option("-I", 1, joined=True),
    Option("-U --undef-macro --u", 1, joined=True),
    Option("--target-env", 1, equals=True),
    Option("--amb --auto-map-binding --auto-map-bindings -fauto-bind-uniforms"),
    Option("--aml --auto-map-locations -fauto-map-locations"),
    Option("--hlsl-offsets -fhlsl-offsets"),
    Option("--hlsl-iomap --hlsl-iomapper --hlsl-iomapping -fhlsl-iomap"),
    Option("--auto-sampled-textures -fauto-combined-image-sampler"),
]
_UAV_SHIFT = Option(_shift_spellings("--suavb", "uav") + " -fuav-binding-base", _shift_values)
_GLSLANG = Scanner(
    [
        *_SHARED,
        Option("-D --define-macro --d", 1, joined=True),
        Option("-P --preamble-text --p", 1, joined=True),
        Option("-V -V100 -H"),
        Option("-G -G100"),
        Option("--client", 1),
        Option("-S", 1),
        Option("-R"),
        Option("--glsl-version", 1),
        Option("--rsb --resource-set-binding --resource-set-bindings", _default_set_values),
        Option("--sdub --set-default-uniform-block", 3),
        Option("--sbs --set-block-storage", 2),
        Option("--bindings-per-resource-type"),
    ],
    ignored=[
        _UAV_SHIFT,
        Option("-o -e --entry-point --sep --source-entrypoint --vn --variable-name", 1),
        Option("--depfile --uniform-base", 1),
        Option("--sacb --set-atomic-counter-block", 2),
    ],
)
_GLSLC = Scanner(
    [
        *_SHARED,
        Option("-D", 1, joined=True),
        Option("-x", 1, joined=True),
        Option("-fshader-stage", 1, equals=True),
        Option("-std", 1, equals=True),
    ],
    ignored=[
        _UAV_SHIFT,
        Option("-o -MF -MT", 1, joined=True),
        Option("-flimit-file", 1),
        Option("-fresource-set-binding", _default_set_values),
    ],
)


def scan(arguments: Sequence[str]) -> Iterator[Given]:
    words = arguments[1:]
    if _is_glslc(arguments[0]):
        return _GLSLC.scan(words)
    if "-D" in words:
        raise _hlsl_error()
    return _GLSLANG.scan([word.lower() if word.startswith("--") else word for word in words])


def _is_glslc(program: str) -> bool:
    return "glslc" in re.split(r"[\\/]", program)[-1].lower()


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    glslc = _is_glslc(arguments[0])
    command = _Command(directory, Options(Client.VULKAN if glslc else Client.NONE, (), glslc))
    for given in scan(arguments):
        command.take(given)
    return command.invocation(tuple(arguments))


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

    def invocation(self, arguments: tuple[str, ...]) -> Invocation:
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
        return Invocation(
            Compiler.GLSLANG,
            Target.VULKAN,
            arguments,
            self._directory,
            tuple(stages),
            _entries(stages, linked=not options.glslc),
            tuple(self._defines),
            tuple(self._include_paths),
            options=options,
        )

    def take(self, given: Given) -> None:
        options = self._options
        match given.name:
            case name if name == INPUT:
                self._file(given.value)
            case "-D":
                self._defines.append(_define(given))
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
            case "-R":
                self._relaxed = True
            case "--sdub":
                numbers = given.number(1), given.number(2)
                self._default_block = DefaultBlock(given.value, *numbers, given.text)
            case name if name in _SHIFTED:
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
        for line in filter(str.strip, given.value.split("\n")):
            if not (match := _PREAMBLE_LINE.fullmatch(line.rstrip())):
                self._options = replace(self._options, unknown_to_slots=given.text)
            elif match[1]:
                self._defines.append((match[1], match[2].strip()))

    def _shifts(self, given: Given) -> list[Shift]:
        stage, first = None, 0
        if not given.value[:1].isdigit():
            # After `-S`, glslang takes every stage's name to mean that one.
            overriding = None if self._options.glslc else self._stage
            stage, first = overriding or _stage(given.value, given), 1
        amounts = [given.number(index) for index in range(first, len(given.values), 2)]
        sets = [given.number(index) for index in range(first + 1, len(given.values), 2)]
        return [
            Shift(_SHIFTED[given.name], stage, set_, amount, given.text)
            for amount, set_ in zip_longest(amounts, sets)
        ]


def _changed(options: Options, given: Given) -> Options:
    match given.name, *given.values:
        case ("-V",):
            return replace(options, client=Client.VULKAN)
        case ("-G",):
            return replace(options, client=Client.OPENGL)
        case ("--client" | "--target-env", name) if name.startswith(("vulkan", "opengl")):
            return replace(options, client=Client.VULKAN if "vulkan" in name else Client.OPENGL)
        case ("--glsl-version" | "-std", version):
            return replace(options, version=version)
        case ("--amb",):
            return replace(options, map_bindings=True)
        case ("--aml",):
            return replace(options, map_locations=True)
        case ("--bindings-per-resource-type",):
            return replace(options, number_sorts_apart=True)
        case ("--rsb", *stage, _) if len(stage) < 2:
            named = _stage(stage[0], given) if stage else None
            default = DefaultSet(named, given.number(-1), given.text)
            return replace(options, default_sets=(*options.default_sets, default))
        case ("--hlsl-offsets",):
            return replace(options, unknown_to_offsets=given.text)
        case ("--hlsl-iomap" | "--auto-sampled-textures",):
            return replace(options, unknown_to_slots=given.text)
        case ("--sbs", _, _):
            return replace(options, unknown_to_slots=given.text, unknown_to_offsets=given.text)
    return options


def _define(given: Given) -> tuple[str, str]:
    """Unlike other compilers, these give a bare `-DNAME` no value."""
    name, _, value = given.value.partition("=")
    return name, value


def _stage(name: str, given: Given) -> Stage:
    if name not in _STAGES:
        raise CommandError(f"`{given.text}`: `{name}` is not a stage")
    return _STAGES[name]


def _entries(stages: dict[str, Stage | None], *, linked: bool) -> tuple[Entry, ...]:
    """`-e` only renames the entry point: in GLSL it is always `main`, once for each stage."""
    shared = linked and len(set(stages.values())) == 1 and len(stages) > 1
    entries = (Entry("main", stage, None if shared else path) for path, stage in stages.items())
    # glslang needs a stage, so a file without one is a header. glslc may find it in a pragma.
    return tuple(dict.fromkeys(entry for entry in entries if entry.stage or not linked))
