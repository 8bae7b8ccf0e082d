"""dxc's command line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from bindlens.compilers.dxc.option_table import PINNED, READ_BINARIES, SCANNER, reaches
from bindlens.compilers.hlsl.command_line import check_command, matrix_order
from bindlens.compilers.options import (
    INPUT,
    Given,
    by_name,
    unknown_flags,
    unmodelled,
    vulkan_binding_flags,
    vulkan_version,
)
from bindlens.invocation import PROFILE_STAGES, CommandError, Compiler, Entry, Invocation, Target
from bindlens.program.types import Order

LIBRARY = "lib"
_PROFILE = re.compile(rf"({'|'.join(PROFILE_STAGES)}|lib|rootsig)_(\d)_(\d\d?|x)(?:_level_9_\d)?")
_OFFLINE_MINOR = 15  # of `lib_6_x`
_ROOT_SIGNATURE_MINORS = {"rootsig_1_0": 0, "rootsig_1_1": 1}
# Of each pair, the one that is given last is in force.
_RIVALS = (("-Od", "-O3"), ("-fspv-use-descriptor-heap", "-fspv-use-emulated-heap"))


class Profile(NamedTuple):
    kind: str | None  # `ps`, `lib`; None if the command line names no profile
    major: int = 6
    minor: int = 9


class Shift(NamedTuple):
    letter: str
    amount: int
    space: int | None  # None: all
    flag: str


class Pin(NamedTuple):
    """A binding that a flag gives to a register, a heap or `$Globals`."""

    what: str  # "t0 1" for a register and its space; else as in the flag: "globals", "sampler-heap"
    binding: int
    set: int
    flag: str

    @property
    def is_of_register(self) -> bool:
        return self.what not in PINNED


@dataclass(frozen=True, slots=True)
class Options:
    profile: Profile
    flags: frozenset[str]  # the options without a value that are in force
    version: int  # of the language
    default_space: int | None
    root_signature: str | None  # the macro that holds it
    root_signature_minor: int  # of its version, 1.0 or 1.1
    exports: frozenset[str]
    external_linkage: bool
    environment: str
    alphabetical: bool
    shifts: tuple[Shift, ...]
    pins: tuple[Pin, ...]

    @property
    def spirv(self) -> bool:
        return "-spirv" in self.flags

    @property
    def library(self) -> bool:
        return self.profile.kind == LIBRARY

    @property
    def order(self) -> Order:
        return matrix_order(self.flags)

    @property
    def sixteen_bit(self) -> bool:
        return "-enable-16bit-types" in self.flags

    @property
    def reserves_registers(self) -> bool:
        """Whether the written register of an unused resource stays taken."""
        return "-flegacy-resource-reservation" in self.flags


def options_of(invocation: Invocation) -> Options:
    return cast(Options, invocation.options)


def scan(arguments: Sequence[str]) -> list[Given]:
    return SCANNER.scan(arguments[1:])


def known_flags(invocation: Invocation) -> list[str]:
    return SCANNER.flags()


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    scanned = scan(arguments)
    given = by_name(scanned)
    check_command(Compiler.DXC, given, READ_BINARIES)
    options = _options(given, _flags(scanned))
    stage = PROFILE_STAGES.get(options.profile.kind or "")
    name = _last(given, "-E") or (stage and "main")
    has_entry = name and options.profile.kind not in (LIBRARY, "rootsig")
    return Invocation(
        Compiler.DXC,
        Target.VULKAN if options.spirv else Target.D3D12,
        tuple(arguments),
        directory,
        (given[INPUT][-1].path(directory),),
        (Entry(name, stage),) if name and has_entry else (),
        tuple(map(_define, given["-D"])),
        tuple(each.path(directory) for each in given["-I"]),
        options=options,
        vulkan_version=vulkan_version(options.environment) if options.spirv else None,
        unmodelled=unmodelled(each for each in scanned if reaches(each, spirv=options.spirv)),
        idle_flags=() if options.spirv else vulkan_binding_flags(scanned),
        unknown_flags=unknown_flags(scanned),
    )


def _define(given: Given) -> tuple[str, str]:
    """dxc makes a space of the first `=`, so `-D=NAME` defines `NAME` as nothing."""
    name, value = given.define()
    return (name, value) if name else (value, "")


def _last(given: dict[str, list[Given]], name: str) -> str | None:
    return given[name][-1].value if given[name] else None


def _flags(scanned: Sequence[Given]) -> frozenset[str]:
    flags: set[str] = set()
    for each in scanned:
        flags -= {rival for rivals in _RIVALS if each.name in rivals for rival in rivals}
        if not each.values:
            flags.add(each.name)
        elif each.name == "-precise-output":  # like `-Gis`, it can keep dead arithmetic alive
            flags.add("-Gis")
    return frozenset(flags)


def _options(given: dict[str, list[Given]], flags: frozenset[str]) -> Options:
    profile = _profile(_last(given, "-T"))
    spaces = given["-auto-binding-space"]
    linkage = _last(given, "-default-linkage")
    exports = (re.split(r"[;,=]", each.value) for each in given["-exports"])
    return Options(
        profile=profile,
        flags=flags,
        version=_version(_last(given, "-HV") or ("2016" if "-Gec" in flags else "2021")),
        default_space=_natural(spaces[-1], 0) if spaces else None,
        root_signature=_last(given, "-E" if profile.kind == "rootsig" else "-rootsig-define"),
        root_signature_minor=_root_signature_minor(profile, _last(given, "-force-rootsig-ver")),
        exports=frozenset(name for names in exports for name in names),
        external_linkage=linkage == "external" if linkage else profile.minor == _OFFLINE_MINOR,
        environment=_last(given, "-fspv-target-env") or "vulkan1.0",
        alphabetical=_last(given, "-fvk-stage-io-order") == "alpha",
        shifts=tuple(_shift(c, each) for c in "btus" for each in given[f"-fvk-{c}-shift"]),
        pins=(
            *(_pin(what, each) for what in PINNED for each in given[f"-fvk-bind-{what}"]),
            *(_pin(f"{e.value} {_natural(e, 1)}", e) for e in given["-fvk-bind-register"]),
        ),
    )


def _profile(text: str | None) -> Profile:
    if text is None:
        return Profile(None)
    if (match := _PROFILE.fullmatch(text)) is None:
        raise CommandError(f"`{text}` is not a profile of dxc, such as `ps_6_0` or `lib_6_6`")
    kind, major, minor = match.groups()
    if int(major) < 6 and kind != "rootsig":  # dxc promotes older shader models
        return Profile(kind, 6, 0)
    return Profile(kind, int(major), _OFFLINE_MINOR if minor == "x" else int(minor))


def _root_signature_minor(profile: Profile, forced: str | None) -> int:
    if forced is not None and forced not in _ROOT_SIGNATURE_MINORS:
        raise CommandError(f"`{forced}` is no root signature version: rootsig_1_0 or rootsig_1_1")
    if profile.kind == "rootsig":
        return profile.minor
    return _ROOT_SIGNATURE_MINORS[forced or "rootsig_1_1"]


def _version(text: str) -> int:
    if text not in ("2016", "2017", "2018", "2021", "202x"):
        raise CommandError(f"`-HV {text}`: the versions are 2016, 2017, 2018, 2021 and 202x")
    return int(text.replace("x", "9"))


def _natural(given: Given, index: int) -> int:
    if (number := given.number(index)) < 0:
        raise CommandError(f"`{given.text}`: `{number}` is negative")
    return number


def _shift(letter: str, given: Given) -> Shift:
    space = None if given.values[1] == "all" else _natural(given, 1)
    return Shift(letter, _natural(given, 0), space, given.text)


def _pin(what: str, given: Given) -> Pin:
    return Pin(what, _natural(given, -2), _natural(given, -1), given.text)
