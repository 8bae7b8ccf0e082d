"""What code is generated from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import PurePath

from bindlens.analysis import Analysis
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.generate.refusal import in_doubt
from bindlens.invocation import Target
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Binding, Buffer, Layout
from bindlens.layout.ranges import overlapping_bindings
from bindlens.layout.types import Member


@dataclass(frozen=True, eq=False)
class Shader:
    """One file, as one command line compiles it."""

    path: str
    analysis: Analysis
    variant: str = ""
    entry: str = ""  # that the command line names
    switched: tuple["Shader", ...] = ()  # the same with switches set, each with those as `variant`

    @property
    def layout(self) -> Layout:
        return self.analysis.layout

    @property
    def target(self) -> Target:
        return self.layout.invocation.target

    @property
    def is_header(self) -> bool:
        """It is seen through an includer, of which nothing is written."""
        return self.path not in self.layout.invocation.files

    @cached_property
    def buffers(self) -> list[Buffer]:
        """A header also has its structs that lie in an includer's buffers, each as one."""
        seen = set[Member]()

        def own(buffer: Buffer) -> Iterator[Buffer]:
            first = (member.declaration for member in buffer.members[:1])
            if any(map(self._is_own, (buffer.declaration, *first))):
                yield buffer
                return
            for member in buffer.members:
                if member.type.members and member not in seen:
                    seen.add(member)
                    yield from own(replace(Buffer.of_member(member, buffer.packing), stride=None))

        return [one for buffer in self.layout.buffers for one in own(buffer)]

    @cached_property
    def bindings(self) -> list[Binding]:
        """One that the compiler drops counts only if its slot is written, and nothing takes it."""
        layout = self.layout
        held = [one for one in layout.held_bindings if not one.dropped or _is_written(one)]
        pairs = overlapping_bindings(held) if any(one.dropped for one in held) else ()
        lost = {one for pair in pairs for one in pair if one.dropped and not _are_dropped(pair)}
        return [b for b in held if b not in lost and self._is_own(layout.first_declaration(b))]

    def require_unswitched(
        self, own: Mapping[str, object], under: Callable[["Shader"], Mapping[str, object]]
    ) -> None:
        """Refuses if a switch changes one of its `own` results. Each key words what that is.

        A switch may change what no layout calls a move, such as a struct's size. `under` gives the
        results with a switch set, and leaves out those of which nothing is known.
        """
        for other in self.switched:
            theirs = under(other)
            for what, result in own.items():
                if theirs.get(what, result) != result:
                    raise in_doubt(what, Doubt(DoubtKind.SWITCH, other.variant), self.path)

    def _is_own(self, declaration: Declaration | None) -> bool:
        return not self.is_header or self.analysis.site(declaration).path == self.path


def short_names(paths: Sequence[str]) -> dict[str, str]:
    """The name of each file, with as many of its folders as tell it from the others."""
    parts = {path: PurePath(path).parts for path in paths}
    # A folder that holds them all may be the checkout, whose name differs between machines.
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = sum(1 for _ in takewhile(lambda folders: len(set(folders)) == 1, levels))
    names, pending, depth = dict[str, str](), list(parts), 0
    while pending:
        depth += 1
        alike: dict[str, list[str]] = {}
        for path in pending:
            alike.setdefault("/".join(parts[path][shared:][-depth:]), []).append(path)
        names |= {same[0]: name for name, same in alike.items() if len(same) == 1}
        pending = [path for path in pending if path not in names]
    return names


def _is_written(binding: Binding) -> bool:
    return not (binding.reason.automatic or binding.doubt)


def _are_dropped(bindings: Sequence[Binding]) -> bool:
    return all(binding.dropped for binding in bindings)
