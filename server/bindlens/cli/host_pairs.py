"""The host structs that `layout` lists, as text and as JSON."""

from collections.abc import Iterator, Sequence

from bindlens.checks.hosts import table
from bindlens.cli.places import Places
from bindlens.cli.terminal import Line, Record, Styled, code, json_path
from bindlens.hosts import HostType
from bindlens.workspace.model import Paired


def describe(pairs: Sequence[Paired], places: Places) -> Iterator[Line]:
    """Each pair once, with the targets of each verdict if they do not all have the same."""
    alike: dict[object, list[Paired]] = {}
    for one in pairs:
        alike.setdefault((one.pair.struct.place, one.pair.part.name), []).append(one)
    if alike:
        yield [Styled("  Host structs", "bold")]
    for group in alike.values():
        pair = group[0].pair
        place = Styled(f" ({places.region(pair.struct.place)})", "dim")
        yield [
            "  ",
            *code(f"`{pair.part.name}` is filled by `{pair.struct.qualified_name}`"),
            place,
        ]
        yield ["    ", *code(table.evidence(pair))]
        verdicts: dict[str, dict[str, None]] = {}
        for view, own, comparison in group:
            verdicts.setdefault(table.verdict(own, comparison), {})[view.label] = None
        for verdict, labels in verdicts.items():
            yield ["    ", *code(verdict), f" ({'; '.join(labels)})" if len(verdicts) > 1 else ""]
    if alike:
        yield []


def record(paired: Paired, places: Places) -> Record:
    _, pair, comparison = paired
    struct, layout = pair.struct, pair.struct.layout
    found: Record = {
        "buffer": str(pair.part.buffer.id),
        "part": pair.part.name,
        "struct": struct.qualified_name,
        "language": struct.language,
        "file": json_path(struct.place.path),
        "line": places.region(struct.place).line,
        "evidence": pair.evidence,
        "witness": json_path(pair.witness),
        "sharedNames": pair.shared,
    }
    if not isinstance(layout, HostType):
        return found | {"agrees": None, "doubt": layout.value}
    is_open = comparison.agrees and comparison.doubt
    found["agrees"] = None if is_open else comparison.agrees
    found |= {} if layout.doubt else {"size": layout.size}
    return found | ({"doubt": comparison.doubt.cause} if comparison.doubt else {})
