"""Words for what a root signature lacks, whether a shader carries it or its project declares it."""

from bindlens.analysis.root_signature import Gap, GapCause
from bindlens.layout.declaration import EntryPoint

_MESSAGES = {
    GapCause.ABSENT: "is not in {signature}; add `{clause}`",
    GapCause.PARTIAL: "runs past the end of its range in {signature}; raise `numDescriptors`",
    GapCause.INVISIBLE: "is not visible to the {stage} stage in {signature}; widen `visibility`",
    GapCause.DENIED: "is denied to the {stage} stage by {signature}; remove that flag",
    GapCause.NEEDS_TABLE: "cannot be a root descriptor, being a texture, a typed buffer or a "
    "buffer with a counter; put it in a `DescriptorTable`",
}
_CLAUSES = {"b": "CBV", "t": "SRV", "u": "UAV", "s": "Sampler"}


def word_gap(gap: Gap, entry: EntryPoint | None, signature: str) -> str:
    """The words follow the resource's name. `signature` is what they call the root signature."""
    stage = (entry and entry.stage) or "shader's"
    return _MESSAGES[gap.cause].format(clause=_clause(gap), stage=stage, signature=signature)


def _clause(gap: Gap) -> str:
    binding = gap.binding
    words = [f"{binding.kind}{binding.index}"]
    if binding.space:
        words.append(f"space = {binding.space}")
    if binding.count != 1:
        words.append(f"numDescriptors = {binding.count or 'unbounded'}")
    clause = f"{_CLAUSES[binding.kind]}({', '.join(words)})"
    return clause if binding.kind == "b" and binding.count == 1 else f"DescriptorTable({clause})"
