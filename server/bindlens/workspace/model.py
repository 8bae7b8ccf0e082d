"""What a workspace is told, and what it answers. Everything here is immutable."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.checks.hosts.compare import Comparison
from bindlens.checks.hosts.pair import Pair
from bindlens.findings import Finding, Location
from bindlens.invocation import Compiler, FlagOrigin, Invocation, Target
from bindlens.layout.model import Layout
from bindlens.source.text import Text


@dataclass(frozen=True, slots=True)
class Settings:
    """What is known about files that no command line describes. Paths are absolute."""

    defines: tuple[str, ...] = ()  # `NAME` or `NAME=VALUE`
    include_paths: tuple[str, ...] = ()
    include_aliases: tuple[tuple[str, str], ...] = ()  # virtual folder, real folder
    targets: tuple[Target, ...] = ()  # that the project is built for; inferred if empty
    origins: tuple[FlagOrigin, ...] = ()  # of those of the above that a file gives
    overrides: bool = False  # the defines and folders also go into, and win over, command lines

    def __or__(self, other: "Settings") -> "Settings":
        """Both; where they disagree, `other` has its way."""
        return Settings(
            self.defines + other.defines,
            tuple(dict.fromkeys(other.include_paths + self.include_paths)),
            other.include_aliases + self.include_aliases,
            other.targets or self.targets,
            self.origins + other.origins,
        )


@dataclass(frozen=True, slots=True)
class Choice:
    """How the user wants to see one file. None leaves it to bindlens."""

    compiler: Compiler | None = None
    target: Target | None = None
    variant: str | None = None  # a `Command.variant`
    entry: str | None = None  # a `Command.entry`
    includer: str | None = None

    def distance(self, command: "Command") -> tuple[bool, ...]:
        """Sorts the commands that the user chose first."""
        return (
            self.target not in (None, command.invocation.target),
            self.compiler not in (None, command.invocation.compiler),
            self.variant not in (None, command.variant),
            self.entry not in (None, command.entry),
        )


@dataclass(frozen=True, slots=True)
class Command:
    """One way to compile a shader."""

    invocation: Invocation
    source: str | None = None  # the file that gives its flags; None if bindlens made them up
    variant: str = ""  # a name for people to read and choose by, as in "SHADOWS=1 FOG=0"
    checked: bool = True  # False: only shown, since nothing says that this target is built
    # The defines that tell it from the file's other variants. A value of None undefines.
    variant_defines: tuple[tuple[str, str | None], ...] = ()
    origins: tuple[FlagOrigin, ...] = ()  # of the flags that a file gives; the rest are guessed
    model_is_guessed: bool = False  # nothing says which shader model the shader is built for
    section: str = ""  # the stage, if the file has a section with its own `main` for each
    switches: tuple[str, ...] | None = None  # all that there are, if the file itself lists them

    @property
    def entry(self) -> str:
        """The entry points that the command line names; "" if it names none."""
        return self.section or ", ".join(entry.name for entry in self.invocation.entries)

    def sources(self) -> list[FlagOrigin]:
        """The lines that give its flags, each once, with all that it gives."""
        lines: dict[tuple[str, int], dict[str, None]] = {}
        for origin in self.origins:
            lines.setdefault((origin.path, origin.line), {})[origin.flag] = None
        return [FlagOrigin(" ".join(flags), *place) for place, flags in lines.items()]

    @property
    def key(self) -> Hashable:
        """Tells it from the file's other commands, and is the same in another version of them."""
        return self.invocation.compiler, self.invocation.target, self.entry, self.variant


@dataclass(frozen=True, slots=True)
class View:
    """A command and its analysis."""

    command: Command
    analysis: Analysis
    label: str  # the target, and whatever else tells it from the file's other commands
    # The same command with switches set, each with those as its label. Only in a complete report.
    permutations: tuple["View", ...] = ()

    @property
    def layout(self) -> Layout:
        return self.analysis.layout


class Paired(NamedTuple):
    """A host struct, and the part of a buffer that it fills in one view."""

    view: View
    pair: Pair
    comparison: Comparison

    @property
    def places(self) -> tuple[Location, Location]:
        """The struct's name, and the first member of the part. All views of a pair share them."""
        first = self.pair.part.type.members[0].declaration
        return self.pair.struct.place, self.view.analysis.locate(first.span)


@dataclass(frozen=True, slots=True)
class Report:
    """All that is known about one file, as it was when the report was made."""

    path: str
    # The checked commands, laid out. The active one is first, and is here even if it is only
    # shown. Empty for a file that is no shader.
    views: tuple[View, ...] = ()
    commands: tuple[Command, ...] = ()  # also those only shown, or left for a complete report
    includer: str | None = None  # the shader through which a header is seen
    # By the file that they are in, in order. Merged over `views`, with the configured severities
    # and without those that a comment silences.
    findings: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    texts: Mapping[str, Text] = field(default_factory=dict)  # that any location refers to
    complete: bool = True  # False if some variants or switches were left out to answer sooner
    pairs: tuple[Paired, ...] = ()  # only in a complete report
    unread_hosts: Mapping[str, str] = field(default_factory=dict)  # each completes "The file ..."


class Inputs(NamedTuple):
    """What a workspace was told, apart from the choices for single files."""

    roots: tuple[str, ...]
    settings: Settings
    contents: Mapping[str, str]  # of the open files
    target: Target | None  # that is chosen for the whole workspace


class Cancelled(BaseException):
    """Raised by a `Monitor` to abandon the work in hand. The workspace stays usable.

    It is no `Exception`, so that it passes the handlers that keep a fault from spreading.
    """


class Monitor:
    """Hears of long work. This one ignores it."""

    def step(self, task: str, done: int, total: int) -> None:
        """Called before each step of a task, and with `done == total` after the last.

        It may raise `Cancelled`, and then no more is heard of that task.
        """
