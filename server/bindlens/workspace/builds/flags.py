"""What a build says about one run of a compiler: the flags that are known, and the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bindlens import compilers
from bindlens.compilers.options import absolute
from bindlens.invocation import (
    CommandError,
    Compiler,
    Entry,
    FlagOrigin,
    Invocation,
    Target,
    UncertainFlag,
)
from bindlens.workspace.builds import values
from bindlens.workspace.configuration.templates import ExtraFlags
from bindlens.workspace.inference.dialects import ANY_SHIFTS, SHIFT_EXAMPLES

OPAQUE = "opaque"  # the name of a word that may hold any flags

_PATH_FLAGS = {"-I", "-include"}
_ENTRY_FLAGS = {"-T", "-E", "-entry", "-stage", "-S", "-fshader-stage"}
_TARGET_FLAGS = {"-spirv", "-target", "-V", "--client", "-o"}
_CLIENT_FLAGS = {"-G", "--client", "--target-env"}
_OPEN_TARGETS = (Target.D3D12, Target.VULKAN, Target.OPENGL)
# The guess writes these out itself, from the call's target, entry point and shader model.
_RESPELLED = _ENTRY_FLAGS | _TARGET_FLAGS | {"-x", "-std", "-lang"}
# If one of these is uncertain, it is left out without a doubt. An uncertain define is a switch, a
# missing include path is inferred, and the rest are unlikely to move anything in working code.
_HARMLESS = _PATH_FLAGS | {"-D", "-U", "-Od", "-O1", "-O2", "-O3", "-Gis", "-Vd", "-HV", "-W"}
_HARMLESS |= {"-profile", "-fspv-target-env", "--target-env", "-rootsig-define"}
_HARMLESS |= {"-warnings-disable", "-warnings-as-errors", "-flegacy-macro-expansion"}
_SHADER_MODEL = re.compile(r"([a-z]{2,3})_(\d_\d+)")
_SHIFT = re.compile(r"-fvk-[btus]-shift")
_PACKING = re.compile(r"-fvk-use-\w+-layout")

# What an opaque word is likely to hold, unless a flag that matches the pattern is known already.
_ON_VULKAN = ((_SHIFT, ANY_SHIFTS), (_PACKING, ("-fvk-use-scalar-layout",)))
_ON_DIRECT3D = ((re.compile("-Zp"), ("-Zpr",)),)
_FOR_GLSL = ((re.compile("--am[bl]"), ("--amb", "--aml")),)
_OPAQUE_EXAMPLES = {
    (Compiler.DXC, Target.VULKAN): _ON_VULKAN,
    (Compiler.SLANGC, Target.VULKAN): _ON_VULKAN,
    (Compiler.DXC, Target.D3D12): _ON_DIRECT3D,
    (Compiler.FXC, Target.D3D11): _ON_DIRECT3D,
    (Compiler.FXC, Target.D3D12): _ON_DIRECT3D,
    (Compiler.GLSLANG, Target.VULKAN): _FOR_GLSL,
    (Compiler.GLSLANG, Target.OPENGL): _FOR_GLSL,
}


class Flag(NamedTuple):
    """An option of a compiler. Its words may have holes."""

    name: str  # as the compiler's scanner names it, whatever the spelling
    values: tuple[str, ...]
    arguments: tuple[str, ...]  # as written
    origin: FlagOrigin


class Call(NamedTuple):
    """A run of a compiler, as far as it can be read."""

    compiler: Compiler
    target: Target | None  # None if a word that cannot be read may choose it
    origin: FlagOrigin
    inputs: tuple[str, ...]  # patterns: absolute, or else starting with `**`
    flags: tuple[Flag, ...] = ()  # literal and always passed
    uncertain: tuple[Flag, ...] = ()
    entry: Entry | None = None
    model: str | None = None
    is_library: bool = False
    # The whole command line, if nothing that matters in it is unknown.
    arguments: tuple[str, ...] = ()
    directory: str = ""
    by_shadermake: bool = False  # then `inputs` are its `.cfg` files

    def extra_flags(self) -> Iterator[ExtraFlags]:
        """What it adds to a guessed command line, for each target that it may be for."""
        extra = [flag for flag in self.flags if not _is_respelled(flag)]
        for target in [self.target] if self.target else _OPEN_TARGETS:
            yield ExtraFlags(
                target,
                self.compiler,
                tuple(word for flag in extra if flag.name != "-D" for word in flag.arguments),
                tuple(flag.values[0] for flag in extra if flag.name == "-D"),
                self.model,
                self.origins(),
                self._uncertain_flags(target),
                self._needs_glslc(),
            )

    def doubted(self) -> "Call":
        """The same call, if it is not known to be one that compiles the shader."""
        return self._replace(flags=(), uncertain=self.flags + self.uncertain, model=None)

    def has_flag_like(self, flag: str) -> bool:
        """Given a shift or a packing rule, whether it may pass any flag of that kind."""
        kind = _PACKING if _PACKING.match(flag) else _SHIFT
        return any(kind.match(one.name) for one in (*self.flags, *self.uncertain))

    def origins(self) -> tuple[FlagOrigin, ...]:
        return tuple(dict.fromkeys(flag.origin for flag in self.flags if flag.name != "-o"))

    def _needs_glslc(self) -> bool:
        flags = (flag for flag in (*self.flags, *self.uncertain) if not _is_respelled(flag))
        return self.compiler is Compiler.GLSLANG and any(one.name[:2] == "-f" for one in flags)

    def _uncertain_flags(self, target: Target) -> tuple[UncertainFlag, ...]:
        """Those that could move something. The shifts count as one, since they act together."""
        examples: dict[str, tuple[FlagOrigin, tuple[str, ...]]] = {}
        for flag in sorted(self.uncertain, key=lambda one: one.origin.line):
            if flag.name in _HARMLESS or _is_respelled(flag):
                continue
            kind = "shifts" if _SHIFT.match(flag.name) else flag.name
            origin, so_far = examples.get(kind, (flag.origin, ()))
            if kind == "shifts" or not so_far:
                examples[kind] = origin, so_far + self._example(flag, target)
        return tuple(UncertainFlag(*pair) for pair in examples.values() if pair[1])

    def _example(self, flag: Flag, target: Target) -> tuple[str, ...]:
        if flag.name == OPAQUE and self._needs_glslc():
            return "-fauto-bind-uniforms", "-fauto-map-locations"
        if flag.name == OPAQUE:
            return tuple(
                word
                for kind, words in _OPAQUE_EXAMPLES.get((self.compiler, target), ())
                if not any(kind.match(known.name) for known in self.flags)
                for word in words
            )
        if _SHIFT.match(flag.name):
            return flag.name, SHIFT_EXAMPLES[flag.name], values.filled(flag.values[1], "all")
        return tuple(values.filled(word, "77") for word in flag.arguments)


def call_with(
    program: str,
    flags: Iterable[Flag],
    directory: str,
    origin: FlagOrigin,
    inputs: tuple[str, ...] = ("**",),
    sometimes: Iterable[Flag] = (),
) -> Call | None:
    """None if the compiler would refuse the literal flags, or they ask for what is not modelled."""
    known, uncertain = [], list(sometimes)
    for flag in flags:
        place = directory if flag.name in _PATH_FLAGS else ""
        if not values.has_hole("".join((place, *flag.arguments))):
            known.append(_plain(flag, values.readable(directory)))
        elif flag.name != "-o":
            uncertain.append(flag)
    names, unknown = {flag.name for flag in known}, {flag.name for flag in uncertain}
    # Only slangc refuses a line without a target, which here may be in a hole.
    lacks_target = program == "slangc" and "-target" not in names and not _parsed(program, known)
    invocation = _parsed(program, known, *(("-target", "spirv") if lacks_target else ()))
    if invocation is None:
        return None
    is_open = lacks_target or (OPAQUE in unknown and program == "dxc" and "-spirv" not in names)
    # glslang may get `-V` from a hole, or be run only to validate or to preprocess.
    is_open |= invocation.target is Target.OPENGL and names.isdisjoint(_CLIENT_FLAGS)
    open_target = Target.VULKAN if any(name.startswith("-fvk-") for name in names) else None
    profiles = (flag.values[0] for flag in known if flag.name in ("-T", "-profile"))
    kind, model = next(
        (found.groups() for found in map(_SHADER_MODEL.match, profiles) if found), ("", "")
    )
    entries = invocation.entries if names & _ENTRY_FLAGS and not unknown & _ENTRY_FLAGS else ()
    is_single = len(entries) == 1 and entries[0].stage
    return Call(
        invocation.compiler,
        open_target if is_open else invocation.target,
        origin,
        inputs,
        tuple(known),
        tuple(uncertain),
        entry=Entry(entries[0].name, entries[0].stage) if is_single else None,
        model=model if model.startswith("6") or (model and program == "fxc") else None,
        is_library=kind == "lib",
    )


def missing_from(calls: Sequence[Call], origins: Iterable[FlagOrigin]) -> ExtraFlags:
    """The shifts and packing rules that the build names somewhere, and that these calls lack."""
    by_example: dict[tuple[str, ...], UncertainFlag] = {}
    for origin in origins:
        if not any(call.has_flag_like(origin.flag) for call in calls):
            example = (origin.flag,) if _PACKING.match(origin.flag) else ANY_SHIFTS
            by_example.setdefault(example, UncertainFlag(origin, example))
    return ExtraFlags(Target.VULKAN, Compiler.DXC, uncertain=tuple(by_example.values()))


def merged(calls: Sequence[Call]) -> Call:
    """One call that stands for any of these. Only what they agree on is known."""
    first, *others = calls
    if all(call == first for call in others):
        return first
    shared = set.intersection(*({flag.arguments for flag in call.flags} for call in calls))
    every = (flag for call in calls for flag in (*call.flags, *call.uncertain))
    return first._replace(
        flags=tuple(flag for flag in first.flags if flag.arguments in shared),
        uncertain=tuple(dict.fromkeys(flag for flag in every if flag.arguments not in shared)),
        entry=first.entry if all(call.entry == first.entry for call in others) else None,
        model=first.model if all(call.model == first.model for call in others) else None,
        is_library=all(call.is_library for call in calls),
        arguments=(),
    )


def _plain(flag: Flag, directory: str) -> Flag:
    """Without masks, and with absolute paths, so that it holds in any directory."""
    given = tuple(map(values.readable, flag.values))
    if flag.name in _PATH_FLAGS:
        path = absolute(given[0], directory)
        return flag._replace(values=(path,), arguments=(flag.name + path,))
    return flag._replace(values=given, arguments=tuple(map(values.readable, flag.arguments)))


def _is_respelled(flag: Flag) -> bool:
    names_model = flag.name == "-profile" and _SHADER_MODEL.match(flag.values[0])
    # Without this, a guess for OpenGL is source for the driver, and no SPIR-V.
    names_opengl = flag.name == "--client" and flag.values[0].startswith("opengl")
    return (flag.name in _RESPELLED and not names_opengl) or bool(names_model)


def _parsed(program: str, flags: Sequence[Flag], *more: str) -> Invocation | None:
    words = (word for flag in flags for word in flag.arguments)
    try:
        return compilers.parse_command([program, "shader.frag", *words, *more], "/")
    except CommandError:
        return None
