"""fxc's command line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from bindlens.compilers.hlsl.command_line import check_command, matrix_order
from bindlens.compilers.options import (
    INPUT,
    Given,
    Option,
    Scanner,
    by_name,
    each,
    unknown_flags,
    unmodelled,
)
from bindlens.invocation import (
    PROFILE_STAGES,
    Affects,
    CommandError,
    Compiler,
    Entry,
    Invocation,
    Target,
    UnmodelledOption,
)
from bindlens.program.types import Order

EFFECT, ROOT_SIGNATURE = "fx", "rootsig"
_PROFILE = re.compile(r"([vhdgpc]s|fx|tx|lib|rootsig)_([1-5])_([0-4abx]|sw)(?:_level_9_\w+)?")
_READ_BINARIES = ("-dumpbin", "-compress", "-decompress")
_SCANNER = Scanner(
    [
        *each("-T -E -D -I", 1, joined=True),
        Option("-force_rootsig_ver", 1),
        *each("-Od -Zpr -Zpc -Gec -Gis -Vd -Qstrip_rootsignature"),
        *each(" ".join(_READ_BINARIES)),
        # These take the numbers of another shader, which is already compiled.
        *each("-shtemplate", 1, affects=Affects.SLOTS),
        *each("-mergeUAVs -matchUAVs", affects=Affects.SLOTS),
        Option("-LD", affects=Affects.EVERYTHING),  # loads the compiler of Direct3D 9
    ],
    ignored=[
        *each("-Fo -Fl -Fc -Fx -Fh -Fe -Fd -Vn -P", 1, joined=True),
        *each("-setprivate -getprivate -setrootsignature -verifyrootsignature", 1),
        *each("""
            -? -help -nologo -Vi -WX -Zi -Zss -Zsb -O0 -O1 -O2 -O3 -Op -Gpp -Gfa -Gfp -Gdp -Ges -Gch
            -Cc -Ni -No -Lx -Qstrip_reflect -Qstrip_debug -Qstrip_priv -extractrootsignature
            -res_may_alias -enable_unbounded_descriptor_tables -all_resources_bound
        """),
    ],
    slash=True,
)
_SPELLINGS = {flag[1:].lower(): flag[1:] for flag in _SCANNER.flags()}


class Profile(NamedTuple):
    name: str  # as in `ps_5_0`; empty if the command line names none
    kind: str  # `ps`, `fx`
    model: str  # `5_0`


@dataclass(frozen=True, slots=True)
class Options:
    profile: Profile
    flags: frozenset[str]  # the options without a value
    root_signature: str | None  # the macro that holds it, if that is all that is compiled
    root_signature_minor: int  # of its version, 1.0 or 1.1

    @property
    def has_ranges(self) -> bool:
        """Shader model 5.1 binds ranges of registers in spaces, and not single slots."""
        return self.profile.model == "5_1"

    @property
    def is_effect(self) -> bool:
        return self.profile.kind == EFFECT

    @property
    def order(self) -> Order:
        return matrix_order(self.flags)


def options_of(invocation: Invocation) -> Options:
    return cast(Options, invocation.options)


def scan(arguments: Sequence[str]) -> list[Given]:
    return _SCANNER.scan([_respelled(word) for word in arguments[1:]])


def _respelled(word: str) -> str:
    """fxc takes the name of an option in any letter case."""
    spelling = _SPELLINGS.get(word[1:].lower()) if word.startswith(("-", "/")) else None
    return word[0] + spelling if spelling else word


def known_flags(invocation: Invocation) -> list[str]:
    return _SCANNER.flags()


def parse(arguments: Sequence[str], directory: str) -> Invocation:
    scanned = scan(arguments)
    given = by_name(scanned)
    check_command(Compiler.FXC, given, _READ_BINARIES)
    last = {one.name: one.value for one in scanned if one.values}
    flags = frozenset(one.name for one in scanned if not one.values)
    profile = _profile(last.get("-T"))
    is_signature = profile.kind == ROOT_SIGNATURE
    version = profile.name if is_signature else last.get("-force_rootsig_ver", "rootsig_1_1")
    macro = last.get("-E") if is_signature else None
    options = Options(profile, flags, macro, int(version != "rootsig_1_0"))
    stage = PROFILE_STAGES.get(profile.kind)
    name = None if is_signature else last.get("-E", stage and "main")
    is_modelled = is_signature or (profile.model >= "4" and profile.kind != "lib")
    unknown = [] if is_modelled else [UnmodelledOption(given["-T"][-1].text, Affects.EVERYTHING)]
    return Invocation(
        Compiler.FXC,
        Target.D3D12 if options.has_ranges or is_signature else Target.D3D11,
        tuple(arguments),
        directory,
        (given[INPUT][-1].path(directory),),
        (Entry(name, stage),) if name else (),
        tuple(one.define() for one in given["-D"]),
        tuple(one.path(directory) for one in given["-I"]),
        options=options,
        unmodelled=(*unknown, *unmodelled(scanned)),
        unknown_flags=unknown_flags(scanned),
    )


def _profile(text: str | None) -> Profile:
    if text is None:
        return Profile("", "", "5_0")
    if (match := _PROFILE.fullmatch(text)) is None:
        raise CommandError(f"`{text}` is not a profile of fxc, such as `ps_5_0` or `fx_5_0`")
    return Profile(text, match[1], f"{match[2]}_{match[3]}")
