"""slangc's command line."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bindlens.compilers.options import (
    INPUT,
    Given,
    absolute,
    decimal_or_hex,
    unknown_flags,
    unmodelled,
    vulkan_binding_flags,
)
from bindlens.compilers.slangc.option_table import SCANNER, reaches
from bindlens.compilers.slangc.options import Options, Pinned, Shift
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
from bindlens.program.types import Order

_TARGETS = {
    **dict.fromkeys(("hlsl", "dxil", "dxbc"), Target.D3D12),
    **dict.fromkeys(("spirv", "glsl"), Target.VULKAN),
    **dict.fromkeys(("metal", "metallib"), Target.METAL),
    **dict.fromkeys(("wgsl", "wgsl-spirv"), Target.WEBGPU),
}
# The suffixes of output files that are not the names of their formats.
_FORMAT_SUFFIXES = {"spv": "spirv", "fx": "hlsl"} | dict.fromkeys(
    ("vert", "frag", "geom", "tesc", "tese", "comp"), "glsl"
)
_SHADER_MODEL = re.compile(r"(?:sm|lib|[a-z]s)_([0-9])_([0-9]{1,2})")
_GLSL_PROFILE = re.compile(r"glsl_([a-z_]+?)(?:_[0-9]+)?")
_LANGUAGES = {one.value: one for one in (Language.SLANG, Language.HLSL, Language.GLSL)}
_SUFFIX_LANGUAGES = (
    _LANGUAGES | {"fx": Language.HLSL} | dict.fromkeys(STAGE_EXTENSIONS, Language.GLSL)
)
_STAGES: dict[str, Stage | None] = {**STAGE_NAMES, "dispatch": None}


def known_flags(invocation: Invocation) -> list[str]:
    return SCANNER.flags()


def scan(arguments: Sequence[str]) -> list[Given]:
    return SCANNER.scan(arguments[1:])


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    scanned, reader = scan(arguments), _Reader(directory)
    for given in scanned:
        reader.read(given)
    return reader.invocation(tuple(arguments), scanned)


@dataclass(slots=True)
class _Output:
    """One `-target`, with the options that follow it and hold for it alone."""

    format: str
    profile: str = ""
    capabilities: set[str] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)


class _Reader:
    """Options are positional: `-stage` follows its `-entry`, and `-profile` its `-target`."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._options = Options()
        self._units: list[tuple[Language, list[str]]] = []
        self._file: str | None = None
        self._adjacent_language: Language | None = None  # of the files right after a `-lang`
        self._default_language: Language | None = None  # of later files, from the first `-lang`
        self._entries: list[Entry] = []
        self._stage: Stage | None = None  # given before any entry
        self._outputs = [_Output("")]  # the first gathers what is given before any `-target`
        self._output_files: list[str] = []
        self._defines: dict[str, str] = {}
        self._include_paths: list[str] = []

    def read(self, given: Given) -> None:
        if given.name == INPUT:
            self._input(given.path(self._directory))
            return
        self._adjacent_language = None
        match given.name:
            case "--":
                for name in given.values:
                    self._input(absolute(name, self._directory))
            case "-D":
                self._defines.setdefault(*given.define(""))  # unlike in C, the first one wins
            case "-I":
                self._include_paths.append(given.path(self._directory))
            case "-target" if _format(given.value) != self._outputs[-1].format:
                self._outputs.append(_Output(_format(given.value)))
            case "-o":
                self._output_files.append(given.value)
            case "-lang":
                if given.value not in _LANGUAGES:
                    raise CommandError(f"`{given.text}`: the languages are slang, hlsl and glsl")
                self._adjacent_language = _LANGUAGES[given.value]
                self._default_language = self._default_language or self._adjacent_language
            case "-entry" if not self._entries or self._entries[-1].name != given.value:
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
            case "-capability":
                self._add_capabilities(given.value.split("+"))
            case name if name.startswith(("-fvk-use-", "-emit-spirv-")):
                self._outputs[-1].flags.add(name)
            case _:
                self._options = _with(self._options, given)

    def invocation(self, arguments: tuple[str, ...], scanned: Sequence[Given]) -> Invocation:
        if not self._units:
            raise CommandError("the command line names no source file")
        output = self._chosen_output()
        target, model = _TARGETS[output.format], _shader_model(output.profile)
        before_sm_5_1 = target is Target.D3D12 and (model is None or model < (5, 1))
        via_glsl = "-emit-spirv-via-glsl" in output.flags
        via_glsl &= "-emit-spirv-directly" not in output.flags
        targets = {target, *(_TARGETS.get(other.format) for other in self._outputs)}
        has_sets = not targets.isdisjoint((Target.VULKAN, Target.WEBGPU))
        options = replace(
            self._options,
            units=tuple((language, tuple(files)) for language, files in self._units),
            before_sm_5_1=before_sm_5_1,
            sixteen_bit=model is not None and model >= (6, 2),
            glsl_output=output.format == "glsl" or via_glsl,
            packings=frozenset(
                name for name in ("scalar", "dx", "c") if f"-fvk-use-{name}-layout" in output.flags
            ),
            capabilities=frozenset(output.capabilities),
        )
        return Invocation(
            compiler=Compiler.SLANGC,
            target=Target.D3D11 if before_sm_5_1 and output.format != "dxil" else target,
            arguments=arguments,
            directory=self._directory,
            files=tuple(file for _, files in self._units for file in files),
            entries=self._finished_entries(),
            defines=tuple(self._defines.items()),
            include_paths=tuple(self._include_paths),
            options=options,
            unmodelled=unmodelled(given for given in scanned if reaches(given, output.format)),
            idle_flags=() if has_sets else vulkan_binding_flags(scanned),
            unknown_flags=unknown_flags(scanned),
        )

    def _input(self, path: str) -> None:
        """All Slang files make one module, and any other file is a module of its own."""
        if path.endswith((".slang-module", ".slang-lib")):
            raise CommandError(f"`{path}` is a compiled module: name its source instead")
        if path.endswith(".md"):
            raise CommandError(f"`{path}` is literate Slang, which is not modelled")
        language = self._adjacent_language or self._default_language
        if language is None or path.endswith(".slang"):  # `-lang` cannot overrule this suffix
            language = _SUFFIX_LANGUAGES.get(_suffix(path), Language.SLANG)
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
        self._outputs[-1].profile = profile
        if glsl := _GLSL_PROFILE.fullmatch(profile):
            stage = _STAGES.get(glsl[1].replace("_", ""))
        else:
            stage = PROFILE_STAGES.get(profile.partition("_")[0])
        if stage:
            self._set_stage(stage)
        self._add_capabilities(capabilities)

    def _add_capabilities(self, capabilities: Sequence[str]) -> None:
        self._outputs[-1].capabilities.update(capabilities)
        for stage in filter(None, map(_STAGES.get, capabilities)):  # a stage is a capability too
            self._set_stage(stage)

    def _chosen_output(self) -> _Output:
        """The first target that has bindings. Without `-target`, `-o` or `-profile` implies one."""
        leading, *named = self._outputs
        implied = dict.fromkeys(_format(_suffix(name)) for name in self._output_files)
        outputs = named or [_Output(format_) for format_ in implied if format_ in _TARGETS]
        if not outputs and leading.profile:
            model = _shader_model(leading.profile)
            outputs = [_Output("spirv" if model is None else "dxbc" if model < (6, 0) else "dxil")]
        if not outputs:
            raise CommandError("the command line has no `-target`")
        chosen = next((output for output in outputs if output.format in _TARGETS), None)
        if chosen is None:
            known = "hlsl, dxil, dxbc, spirv, glsl, metal or wgsl"
            raise CommandError(f"`-target {outputs[0].format}` has no bindings; expected {known}")
        if len(outputs) > 1:  # slangc cannot tell which target the leading options are for
            return chosen
        return _Output(
            chosen.format,
            leading.profile or chosen.profile,
            leading.capabilities | chosen.capabilities,
            leading.flags | chosen.flags,
        )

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
    """Apply an option that holds for every file, entry point and target."""

    def number(index: int) -> int:
        return given.number(index, decimal_or_hex)

    match given.name.split("-")[1:]:
        case ["fvk", letter, "shift"]:
            space = None if given.values[1] == "all" else number(1)
            shift = Shift(Kind(letter), space, number(0), given.text)
            return replace(options, shifts=(*options.shifts, shift))
        case ["fvk", "bind", "globals"]:
            return replace(options, globals_at=Pinned(number(1), number(0), given.text))
        case ["bindless", "space", "index"]:  # the first one wins
            return replace(options, heap_from=options.heap_from or Pinned(number(0), 0, given.text))
        case ["unscoped", "enum"]:
            return replace(options, unscoped_enums=True)
        case ["matrix", "layout", major, "major"]:
            return replace(options, order=Order(f"{major}_major"))
        case ["allow", "glsl"]:
            return replace(options, allow_glsl=True)
        case ["msvc", *_]:
            return replace(options, msvc_bit_fields=True)
        case ["warnings", "disable"]:
            return replace(options, disabled=options.disabled.union(given.value.split(",")))
        case ["warnings", "as", "errors"]:
            return replace(options, fatal=options.fatal.union(given.value.split(",")))
        case ["W"] if given.value.startswith("no-"):
            return replace(options, disabled=options.disabled | {given.value[3:]})
    return options


def _shader_model(profile: str) -> tuple[int, int] | None:
    match = _SHADER_MODEL.match(profile)
    return (int(match[1]), int(match[2])) if match else None


def _format(name: str) -> str:
    """The format behind a `-target` or an output's suffix. Assembly binds as its binary does."""
    name = name.removesuffix("-asm").removesuffix("-assembly")
    return _FORMAT_SUFFIXES.get(name, name)


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:]


def _suffix_stage(path: str) -> Stage | None:
    return STAGE_EXTENSIONS.get(_suffix(path))
