"""slangc's command line, and what it asks of the front end."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bindlens.compilers.options import INPUT, Given, Option, Scanner
from bindlens.compilers.slangc import core_module
from bindlens.invocation import (
    PROFILE_STAGES,
    STAGE_EXTENSIONS,
    STAGE_NAMES,
    CommandError,
    Compiler,
    Entry,
    Invocation,
    Language,
    Stage,
    Target,
)
from bindlens.layout.model import Kind
from bindlens.program.model import Request
from bindlens.program.types import Order
from bindlens.source.expansion import Settings


class Shift(NamedTuple):
    kind: Kind
    space: int | None  # None for all
    amount: int
    flag: str


class Pinned(NamedTuple):
    """A place that a flag asks for."""

    space: int
    binding: int
    flag: str


@dataclass(frozen=True, slots=True)
class Options:
    units: tuple[tuple[Language, tuple[str, ...]], ...] = ()
    glsl_output: bool = False
    allow_glsl: bool = False
    order: Order = Order.COLUMN_MAJOR
    packings: frozenset[str] = frozenset()  # the `-fvk-use-*-layout` flags
    msvc_bit_fields: bool = False
    shifts: tuple[Shift, ...] = ()
    globals_at: Pinned | None = None
    heap_from: Pinned | None = None
    capabilities: frozenset[str] = frozenset()
    disabled: frozenset[str] = frozenset()  # warnings, by number or by name
    fatal: frozenset[str] = frozenset()  # the same, or "all"

    def shift(self, kind: Kind, space: int) -> Shift | None:
        """The flag for this very space outranks one for all; otherwise the last wins."""
        for wanted in (space, None):
            for shift in reversed(self.shifts):
                if shift.kind is kind and shift.space == wanted:
                    return shift
        return None


def options_of(invocation: Invocation) -> Options:
    assert isinstance(invocation.options, Options)
    return invocation.options


def scan(arguments: Sequence[str]) -> Iterator[Given]:
    return _SCANNER.scan(arguments[1:])


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    reader = _Reader(directory)
    for given in scan(arguments):
        reader.read(given)
    return reader.invocation(tuple(arguments))


def request(invocation: Invocation) -> Request:
    options = options_of(invocation)
    languages = [language for language, _ in options.units]
    predefined = (
        ("__COUNTER__", None),
        ("__has_include", None),
        ("__HLSL_VERSION", "2018"),
        ("__SLANG_COMPILER__", "1"),
        ("__HLSL__", str(int(languages[0] is Language.HLSL))),
        ("__SLANG__", str(int(languages[0] is Language.SLANG))),
    )
    settings = Settings(
        defines=predefined + invocation.defines,
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        integer_bits=32,
        plain_integers=True,
        strict_continuation=True,
    )
    return Request(
        units=tuple(files for _, files in options.units),
        settings=settings,
        language=Language.SLANG,
        entries=invocation.entries,
        glsl_names=options.allow_glsl or Language.GLSL in languages,
        prelude=core_module.PRELUDE,
        intrinsics=core_module.INTRINSICS,
        specializations=invocation.entries[-1].specializations if invocation.entries else (),
    )


class _Reader:
    """Options are positional: `-stage` follows its `-entry`, and `-profile` its `-target`."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._options = Options()
        self._units: list[tuple[Language, list[str]]] = []
        self._file: str | None = None
        self._language: Language | None = None
        self._entries: list[Entry] = []
        self._stage: Stage | None = None  # given before any entry
        self._formats: list[str] = []
        self._outputs: list[str] = []
        self._profiles: dict[str | None, str] = {}  # by the format that they follow
        self._defines: list[tuple[str, str | None]] = []
        self._include_paths: list[str] = []

    def read(self, given: Given) -> None:
        match given.name:
            case "-D":
                name, _, value = given.value.partition("=")
                self._defines.append((name.strip(), value))
            case "-I":
                self._include_paths.append(given.path(self._directory))
            case "-target":
                self._formats.append(given.value)
            case "-o":
                self._outputs.append(os.path.splitext(given.value)[1][1:])
            case "-lang":
                self._language = _LANGUAGES.get(given.value)
            case "-entry":
                if not self._entries or self._entries[-1].name != given.value:
                    self._entries.append(Entry(given.value, file=self._file))
            case "-specialize" if self._entries:
                types = (*self._entries[-1].specializations, *given.values[::2])
                self._entries[-1] = replace(self._entries[-1], specializations=types)
            case "-stage":
                if given.value not in _STAGES:
                    raise CommandError(f"`{given.text}`: slangc has no such stage")
                self._set_stage(_STAGES[given.value])
            case "-profile":
                self._profile(*given.value.split("+"))
            case name if name == INPUT:
                self._input(given.path(self._directory))
            case _:
                self._options = _with(self._options, given)

    def invocation(self, arguments: tuple[str, ...]) -> Invocation:
        if not self._units:
            raise CommandError("the command line names no source file")
        format_ = self._format()
        units = tuple((language, tuple(files)) for language, files in self._units)
        return Invocation(
            compiler=Compiler.SLANGC,
            target=self._target(format_),
            arguments=arguments,
            directory=self._directory,
            files=tuple(file for _, files in units for file in files),
            entries=self._finished_entries(),
            defines=tuple(self._defines),
            include_paths=tuple(self._include_paths),
            options=replace(self._options, units=units, glsl_output=format_ == "glsl"),
        )

    def _input(self, path: str) -> None:
        """All Slang files make one module; any other file is a module of its own."""
        suffix = os.path.splitext(path)[1][1:]
        if suffix in ("slang-module", "slang-lib"):
            raise CommandError(f"`{path}` is a compiled module: name its source instead")
        language = Language.GLSL if suffix in STAGE_EXTENSIONS else _LANGUAGES.get(suffix)
        language = self._language or language or Language.SLANG
        self._file = path
        for unit_language, files in self._units:
            if language is unit_language is Language.SLANG:
                files.append(path)
                return
        self._units.append((language, [path]))

    def _set_stage(self, stage: Stage | None) -> None:
        if self._entries:
            self._entries[-1] = replace(self._entries[-1], stage=stage)
        else:
            self._stage = stage

    def _profile(self, profile: str, *capabilities: str) -> None:
        self._profiles[self._formats[-1] if self._formats else None] = profile
        known = self._options.capabilities.union(capabilities)
        self._options = replace(self._options, capabilities=known)
        family, _, rest = profile.partition("_")
        if stage := _STAGES.get(rest) if family == "glsl" else PROFILE_STAGES.get(family):
            self._set_stage(stage)

    def _format(self) -> str:
        """The first target that has bindings: the one named, else implied by `-o` or `-profile`."""
        for format_ in self._formats or self._outputs:
            if format_ in _FORMATS:
                return format_
        if self._formats:
            known = "hlsl, dxil, dxbc, spirv, glsl, metal or wgsl"
            raise CommandError(f"`-target {self._formats[0]}` has no bindings; expected {known}")
        if profile := self._profiles.get(None):
            return "dxil" if _SHADER_MODEL.match(profile) else "spirv"
        raise CommandError("the command line has no `-target`")

    def _target(self, format_: str) -> Target:
        target = _FORMATS[format_]
        model = _SHADER_MODEL.match(self._profiles.get(format_, self._profiles.get(None, "")))
        if target is Target.D3D12 and (model is None or model[1] < "5_1"):
            return Target.D3D11
        return target

    def _finished_entries(self) -> tuple[Entry, ...]:
        """One unit with a stage but no `-entry` has the entry point `main`."""
        entries, (_, (first, *_)) = self._entries, self._units[0]
        if len(self._units) == 1:
            if not entries and (self._stage or _suffix_stage(first)):
                entries = [Entry("main")]
            entries = [replace(entry, file=None) for entry in entries]
        default = self._stage if len(entries) == 1 else None
        return tuple(
            replace(entry, stage=entry.stage or default or _suffix_stage(entry.file or first))
            for entry in entries
        )


def _with(options: Options, given: Given) -> Options:
    """Apply an option whose place on the command line does not matter."""
    match given.name.split("-")[1:]:
        case ["fvk", letter, "shift"]:
            space = None if given.values[1] == "all" else given.number(1)
            shift = Shift(Kind(letter), space, given.number(0), given.text)
            return replace(options, shifts=(*options.shifts, shift))
        case ["fvk", "use", packing, "layout"]:
            return replace(options, packings=options.packings | {packing})
        case ["fvk", "bind", "globals"]:
            return replace(options, globals_at=Pinned(given.number(1), given.number(0), given.text))
        case ["bindless", "space", "index"]:
            return replace(options, heap_from=Pinned(given.number(), 0, given.text))
        case ["matrix", "layout", major, "major"]:
            return replace(options, order=Order(f"{major}_major"))
        case ["allow", "glsl"]:
            return replace(options, allow_glsl=True)
        case ["msvc", *_]:
            return replace(options, msvc_bit_fields=True)
        case ["capability"]:
            return replace(options, capabilities=options.capabilities.union(given.value.split("+")))
        case ["warnings", "disable"]:
            return replace(options, disabled=options.disabled.union(given.value.split(",")))
        case ["warnings", "as", "errors"]:
            return replace(options, fatal=options.fatal.union(given.value.split(",")))
        case ["W"] if given.value.startswith("no-"):
            return replace(options, disabled=options.disabled | {given.value[3:]})
    return options


def _suffix_stage(path: str) -> Stage | None:
    return STAGE_EXTENSIONS.get(os.path.splitext(path)[1][1:])


def _comma_list(following: Sequence[str]) -> int:
    """`-specialize A , B`."""
    count = 1
    while count < len(following) and following[count] == ",":
        count += 2
    return count


def _downstream_list(following: Sequence[str]) -> int:
    """`-Xdxc... a b -X.`."""
    return following.index("-X.") + 1 if "-X." in following else len(following)


_DOWNSTREAM = "dxc fxc glslang spirv-dis spirv-opt spirv-link metal tint nvrtc llvm gcc clang"
_SCANNER = Scanner(
    [
        *(Option(name, 1, joined=True) for name in ("-D", "-I", "-W")),
        *(Option(name, 1) for name in ("-target", "-profile", "-capability", "-entry", "-stage")),
        *(Option(name, 1) for name in ("-o", "-lang", "-warnings-disable", "-warnings-as-errors")),
        *(Option(f"-fvk-{letter}-shift", 2) for letter in "btus"),
        Option("-specialize", _comma_list),
        Option("-fvk-bind-globals", 2),
        Option("-bindless-space-index", 1),
        Option("-fvk-use-scalar-layout -force-glsl-scalar-layout"),
        Option("-fvk-use-dx-layout"),
        Option("-fvk-use-c-layout"),
        Option("-matrix-layout-row-major"),
        Option("-matrix-layout-column-major"),
        Option("-msvc-style-bitfield-packing"),
        Option("-allow-glsl"),
    ],
    ignored=[
        Option(
            "-depfile -module-name -std -reflection-json -conformance -fp-mode -r -file-system "
            "-floating-point-mode -denorm-mode-fp16 -denorm-mode-fp32 -denorm-mode-fp64 "
            "-line-directive-mode -source-embed-style -source-embed-name -source-embed-language "
            "-spirv-core-grammar -spirv-resource-heap-stride -spirv-sampler-heap-stride "
            "-separate-debug-info-output -pass-through -dump-intermediate-prefix -dump-ir-before "
            "-dump-ir-after -diagnostic-color -llvm-target-triple -llvm-cpu -llvm-features "
            "-trace-coverage-reserved-space -trace-coverage-counter-width "
            "-coverage-manifest-output",
            1,
        ),
        Option("-default-downstream-compiler -trace-coverage-binding", 2),
        *(Option(f"-X{name} -{name}-path", 1) for name in _DOWNSTREAM.split()),
        *(Option(f"-X{name}...", _downstream_list) for name in _DOWNSTREAM.split()),
    ],
)
_FORMATS = {
    f"{name}{suffix}": target
    for names, target in {
        "hlsl dxil dxbc": Target.D3D12,
        "spirv spv glsl": Target.VULKAN,
        "metal metallib": Target.METAL,
        "wgsl wgsl-spirv": Target.WEBGPU,
    }.items()
    for name in names.split()
    for suffix in ("", "-asm", "-assembly")
}
_SHADER_MODEL = re.compile(r"(?:sm|lib|[a-z]s)_([0-9]_[0-9])")
_LANGUAGES = {language.value: language for language in Language} | {"fx": Language.HLSL}
_STAGES: dict[str, Stage | None] = {**STAGE_NAMES, "dispatch": None}
