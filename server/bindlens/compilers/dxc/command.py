"""dxc's command line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from bindlens.compilers.options import INPUT, Given, Option, Scanner
from bindlens.invocation import (
    PROFILE_STAGES,
    CommandError,
    Compiler,
    Entry,
    Invocation,
    Target,
)
from bindlens.program.types import Order

LIBRARY = "lib"
_PROFILE = re.compile(rf"({'|'.join(PROFILE_STAGES)}|lib|rootsig)_(\d)_(\d\d?|x)(?:_level_9_\d)?")
_OFFLINE_MINOR = 15  # of `lib_6_x`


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


@dataclass(frozen=True, slots=True)
class Options:
    profile: Profile
    flags: frozenset[str]  # those without a value
    version: int  # of the language
    default_space: int | None
    root_signature: str | None  # the macro that holds it
    exports: frozenset[str]
    external_linkage: bool
    binding_table: str | None  # the flag that names one
    forced_includes: tuple[str, ...]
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
        return Order.ROW_MAJOR if "-Zpr" in self.flags else Order.COLUMN_MAJOR

    @property
    def sixteen_bit(self) -> bool:
        return "-enable-16bit-types" in self.flags


_SWITCHES = """
    -spirv -Vd -Zpr -Zpc -Gec -Gis -enable-16bit-types -export-shaders-only
    -flegacy-macro-expansion -flegacy-resource-reservation -fvk-use-dx-layout -fvk-use-gl-layout
    -fvk-use-scalar-layout -fvk-auto-shift-bindings -fspv-flatten-resource-arrays
    -fspv-use-descriptor-heap
"""
_PINNED = ("globals", "resource-heap", "sampler-heap", "counter-heap")
_SCANNER = Scanner(
    [
        *map(Option, _SWITCHES.split()),
        Option("-Od -O0"),
        Option("-pack-optimized -pack_optimized"),
        *(Option(name, 1, joined=True) for name in ("-T", "-E", "-D", "-I", "-include")),
        *(Option(name, 1) for name in ("-HV", "-auto-binding-space", "-rootsig-define")),
        *(Option(name, 1) for name in ("-exports", "-default-linkage")),
        Option("-import-binding-table -binding-table-define", 1, joined=True),
        *(Option(name, 1, equals=True) for name in ("-fspv-target-env", "-fvk-stage-io-order")),
        *(Option(f"-fvk-{letter}-shift", 2) for letter in "btus"),
        *(Option(f"-fvk-bind-{what}", 2) for what in _PINNED),
        Option("-fvk-bind-register -vkbr", 4),
    ],
    ignored=[
        Option(
            "-Fo -Fc -Fh -Fe -Fd -Fi -Vn -MF -denorm -setrootsignature -verifyrootsignature "
            "-force-rootsig-ver -force_rootsig_ver -setprivate -getprivate",
            1,
            joined=True,
        ),
        Option(
            "-Fre -Frs -Fsh -o -encoding -validator-version -select-validator -external "
            "-external-fn -precise-output -opt-enable -opt-disable -print-before -print-after "
            "-ignore-semdef -override-semdef -memdep-block-scan-limit -mllvm -fspv-max-id",
            1,
        ),
        Option("-opt-select", 2),
    ],
    slash=True,
)


def options_of(invocation: Invocation) -> Options:
    return cast(Options, invocation.options)


def scan(arguments: Sequence[str]) -> Iterator[Given]:
    return _SCANNER.scan(arguments[1:])


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    given: dict[str, list[Given]] = defaultdict(list)
    for each in scan(arguments):
        given[each.name].append(each)
    if not given[INPUT]:
        raise CommandError("the dxc command line names no file")
    options = _options(given, directory)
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
        tuple(each.define() for each in given["-D"]),
        tuple(each.path(directory) for each in given["-I"]),
        options=options,
    )


def _last(given: dict[str, list[Given]], name: str) -> str | None:
    return given[name][-1].value if given[name] else None


def _options(given: dict[str, list[Given]], directory: str) -> Options:
    profile = _profile(_last(given, "-T"))
    flags = {name for name, found in given.items() if found and not found[0].values}
    if {"-Zpr", "-Zpc"} <= flags:
        raise CommandError("`-Zpr` and `-Zpc` contradict each other")
    spaces, tables = given["-auto-binding-space"], given["-import-binding-table"]
    linkage = _last(given, "-default-linkage")
    exports = (re.split(r"[;,=]", each.value) for each in given["-exports"])
    return Options(
        profile=profile,
        flags=frozenset(flags),
        version=_version(_last(given, "-HV") or ("2016" if "-Gec" in flags else "2021")),
        default_space=_natural(spaces[-1], 0) if spaces else None,
        root_signature=_last(given, "-E" if profile.kind == "rootsig" else "-rootsig-define"),
        exports=frozenset(name for names in exports for name in names),
        external_linkage=linkage == "external" if linkage else profile.minor == _OFFLINE_MINOR,
        binding_table=tables[-1].text if tables else None,
        forced_includes=tuple(each.path(directory) for each in given["-include"]),
        environment=_last(given, "-fspv-target-env") or "vulkan1.0",
        alphabetical=_last(given, "-fvk-stage-io-order") == "alpha",
        shifts=tuple(_shift(c, each) for c in "btus" for each in given[f"-fvk-{c}-shift"]),
        pins=(
            *(_pin(what, each) for what in _PINNED for each in given[f"-fvk-bind-{what}"]),
            *(_pin(f"{e.value} {_natural(e, 1)}", e) for e in given["-fvk-bind-register"]),
        ),
    )


def _profile(text: str | None) -> Profile:
    if text is None:
        return Profile(None)
    if (match := _PROFILE.fullmatch(text)) is None:
        raise CommandError(f"`{text}` is not a profile of dxc, such as `ps_6_0` or `lib_6_6`")
    kind, major, minor = match.groups()
    if int(major) < 6:  # dxc promotes older shader models
        return Profile(kind, 6, 0)
    return Profile(kind, int(major), _OFFLINE_MINOR if minor == "x" else int(minor))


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
