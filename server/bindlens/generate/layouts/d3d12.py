"""A root signature made of descriptor tables."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate

from bindlens.analysis import HEAPS
from bindlens.analysis.root_signature import VISIBILITIES
from bindlens.generate.constants import resource_name
from bindlens.generate.layouts.model import Range, RootSignature, Table
from bindlens.generate.layouts.stages import Need, Part, clash, needs
from bindlens.generate.model import Constant
from bindlens.generate.refusal import Refusal
from bindlens.invocation import GRAPHICS_STAGES, Stage
from bindlens.layout.facts import ReadsHeaps
from bindlens.layout.model import REGISTERS, Direction, Kind, SemanticKind
from bindlens.layout.ranges import overlaps
from bindlens.syntax.root_signature import Visibility

RANGE_TYPES = {Kind.B: "CBV", Kind.T: "SRV", Kind.U: "UAV", Kind.S: "SAMPLER"}
_TABLE_ORDER = (Visibility.ALL, *(VISIBILITIES[stage] for stage in GRAPHICS_STAGES))
_HEAP_FLAGS = ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", "SAMPLER_HEAP_DIRECTLY_INDEXED")
_MOST_TABLES = 64  # A root signature has this many DWORDs, and a table takes one.


def root_signature(parts: Sequence[Part]) -> RootSignature | None:
    """None if a stage brings its own. What no stage uses is left out."""
    for shader, entry, _ in parts:
        sources = shader.analysis.signature_sources
        if sources.unread or any(one.entry in (None, entry) for one in sources.assignments):
            return None
    users: dict[Range, list[Need]] = defaultdict(list)
    for need in needs(parts):
        binding = need.binding
        if need.is_used and binding.kind in REGISTERS:
            users[Range(resource_name(binding), binding.kind, *need.slot, binding.count)] += [need]
    visible = defaultdict(list)
    for one, visibilities in _visibilities(users).items():
        for visibility in visibilities:
            visible[visibility].append(one)
    tables = tuple(table for who in _TABLE_ORDER for table in _tables(who, visible[who]))
    if len(tables) > _MOST_TABLES:
        message = f"its root signature needs {len(tables)} tables, but {_MOST_TABLES} is the most"
        raise Refusal(message, parts[0].shader.path)
    flags = tuple(dict.fromkeys(flag for part in parts for flag in _flags(part)))
    return RootSignature(flags, tables, _in_hlsl(flags, tables))


def table_offsets(table: Table) -> Iterator[tuple[Range, int]]:
    ends = accumulate((one.descriptors or 0 for one in table.ranges), initial=0)
    return zip(table.ranges, ends, strict=False)


def constants(signature: RootSignature) -> Iterator[Constant]:
    """For each resource, its table's root parameter and its place in that table."""
    counts = Counter(one.name for table in signature.tables for one in table.ranges)
    for parameter, table in enumerate(signature.tables):
        for one, offset in table_offsets(table):
            name = one.name
            if counts[name] > 1:
                name += f"_{table.visibility.lower()}_{one.kind}"
            yield Constant(f"{name}_parameter", parameter)
            yield Constant(f"{name}_table_offset", offset)


def _visibilities(users: dict[Range, list[Need]]) -> dict[Range, list[Visibility]]:
    """Stages share a range, unless one of them has something else in those registers."""
    seen_by = {
        one: {VISIBILITIES.get(need.part.stage, Visibility.ALL) for need in own}
        for one, own in users.items()
    }
    runs: dict[Hashable, list[tuple[int, int | None, Range]]] = defaultdict(list)
    for one in users:
        runs[one.kind, one.space].append((one.register, one.descriptors, one))
    contested = set[Range]()
    for one, other in (pair for own in runs.values() for pair in overlaps(own)):
        if seen_by[one] & seen_by[other] or Visibility.ALL in seen_by[one] | seen_by[other]:
            raise clash(users[one][0], users[other][0])
        contested |= {one, other}
    return {
        one: [Visibility.ALL] if len(stages) > 1 and one not in contested else sorted(stages)
        for one, stages in seen_by.items()
    }


def _tables(visibility: Visibility, ranges: Sequence[Range]) -> Iterator[Table]:
    """Samplers lie in another heap than the rest, and nothing can follow an unbounded range."""
    ordered = sorted(ranges, key=lambda one: (one.kind, one.space, one.register))
    for of_samplers in (False, True):
        own = [one for one in ordered if (one.kind is Kind.S) == of_samplers]
        if bounded := tuple(one for one in own if one.descriptors):
            yield Table(visibility, bounded)
        yield from (Table(visibility, (one,)) for one in own if not one.descriptors)


def _flags(part: Part) -> Iterator[str]:
    shader, entry, stage = part
    inputs = (
        v for v in shader.layout.varyings if (v.entry, v.direction) == (entry, Direction.INPUT)
    )
    if stage is Stage.VERTEX and any(
        one.element and one.element.kind is SemanticKind.ARBITRARY for one in inputs
    ):
        yield "ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT"
    handles = {fact.heap for fact in shader.layout.facts if isinstance(fact, ReadsHeaps)}
    for heap, flag in zip(HEAPS, _HEAP_FLAGS, strict=True):
        if heap in handles or shader.analysis.usage.reach(entry).could_name(heap):
            yield flag


def _in_hlsl(flags: Sequence[str], tables: Sequence[Table]) -> tuple[str, ...]:
    def range_(one: Range) -> str:
        keyword = "Sampler" if one.kind is Kind.S else RANGE_TYPES[one.kind]
        words = [f"{one.kind}{one.register}"]
        if one.space:
            words.append(f"space={one.space}")
        if one.descriptors != 1:
            words.append(f"numDescriptors={one.descriptors or 'unbounded'}")
        return f"{keyword}({', '.join(words)})"

    def table(one: Table) -> str:
        words = list(map(range_, one.ranges))
        if one.visibility is not Visibility.ALL:
            words.append(f"visibility=SHADER_VISIBILITY_{one.visibility}")
        return f"DescriptorTable({', '.join(words)})"

    *lines, last = f"RootFlags({' | '.join(flags) or 0})", *map(table, tables)
    return (*(f"{line}, " for line in lines), last)
