"""What the techniques of a program say about its entry points."""

from collections.abc import Iterable, Sequence

from bindlens.caches import Caches, cached
from bindlens.invocation import PROFILE_STAGES, Entry
from bindlens.source.expansion import Expansion
from bindlens.syntax.effects import TECHNIQUE, Effect, read_effect

__all__ = ["Effect", "compiled_entries", "effect_of"]


def effect_of(caches: Caches, expansions: Iterable[Expansion]) -> Effect:
    """It is empty if the program has no technique."""
    texts = [piece.text for expansion in expansions for piece in expansion.pieces]
    has_technique = any("echnique" in text and TECHNIQUE.search(text) for text in texts)
    return _read(caches, "\n".join(texts)) if has_technique else Effect()


@cached(8)
def _read(code: str) -> Effect:
    return read_effect(code)


def compiled_entries(effect: Effect, asked: Sequence[Entry] = ()) -> tuple[Entry, ...]:
    """All that the effect compiles; or those that are asked for, with the stage that it gives."""
    stages = {one.function: PROFILE_STAGES.get(one.profile[:2]) for one in effect.shaders}
    names = [entry.name for entry in asked] or stages
    return tuple(Entry(name, stages.get(name)) for name in names)
