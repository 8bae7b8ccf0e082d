"""Functions, statics and entry points, lowered only when somebody asks for them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from bindlens.caches import cached_on_owner
from bindlens.expressions.tree import Expression
from bindlens.invocation import STAGE_NAMES, Entry, Language, Stage
from bindlens.program.arithmetic import Specialized
from bindlens.program.evaluator import Site
from bindlens.program.lowering import PRIVATE, Lowering, attribute_name
from bindlens.program.meanings import user_of
from bindlens.program.model import EntryPoint, Function, Signature, Static
from bindlens.program.outline import MAIN, Item, Namespace, Outline, SectionItems
from bindlens.program.scopes import Instance, Scope
from bindlens.program.types import Struct, Type, Variable
from bindlens.syntax.arguments import split_arguments
from bindlens.syntax.lazy import Lazy
from bindlens.syntax.records import (
    BlockRecord,
    Fragment,
    FunctionRecord,
    Record,
    StructRecord,
    VariableRecord,
)
from bindlens.syntax.words import split_generics

_T = TypeVar("_T")
_DEEPEST_OWNER = 16
_IMPLIED_STAGES = {  # the first that a function has decides
    "patchconstantfunc": Stage.HULL,
    "outputtopology": Stage.MESH,
    "numthreads": Stage.COMPUTE,
}
_WGSL_STAGES = {
    name: STAGE_NAMES[name] for name in ("vertex", "fragment", "compute", "task", "mesh")
}
# The attributes that make a function an entry point.
_MARKS = {
    Language.SLANG: {"shader", *_IMPLIED_STAGES} - {"outputtopology"},
    Language.WGSL: set(_WGSL_STAGES),
}


class _Found(NamedTuple):
    item: Item
    record: FunctionRecord | VariableRecord
    owners: tuple[StructRecord, ...] = ()


class _CodeIndex:
    """The functions and statics of one section, by name."""

    def __init__(self, run: SectionItems, is_glsl: bool) -> None:
        self._is_glsl = is_glsl
        self.functions: dict[str, list[_Found]] = defaultdict(list)
        self.statics: dict[str, list[_Found]] = defaultdict(list)
        for item in run.items:
            self._add(item, item.records, ())
        groups = (*self.functions.values(), *self.statics.values())
        self.items = frozenset(found.item for group in groups for found in group)
        self._containing: dict[tuple[str, bool], list[_Found]] = {}

    def containing(self, text: str, *, statics: bool = False) -> list[_Found]:
        if (text, statics) not in self._containing:
            groups = (self.statics if statics else self.functions).values()
            every = (found for group in groups for found in group)
            self._containing[text, statics] = [found for found in every if text in _code(found)]
        return self._containing[text, statics]

    def _add(self, item: Item, records: Iterable[Record], owners: tuple[StructRecord, ...]) -> None:
        for record in records:
            if isinstance(record, FunctionRecord):
                self.functions[record.result.name.text].append(_Found(item, record, owners))
            elif isinstance(record, VariableRecord):
                if _is_private(record, self._is_glsl):
                    self.statics[record.name.text].append(_Found(item, record, owners))
            elif isinstance(record, StructRecord) and len(owners) < _DEEPEST_OWNER:
                self._add(item, record.members() if record.members else (), (*owners, record))
            elif isinstance(record, BlockRecord) and record.declares_names and not owners:
                members = record.struct.members() if record.struct.members else ()
                self._add(item, (m for m in members if not isinstance(m, BlockRecord)), owners)


@cached_on_owner
def _code_index(run: SectionItems, is_glsl: bool) -> _CodeIndex:
    return _CodeIndex(run, is_glsl)


class ProgramNames:
    def __init__(self, lowering: Lowering, outlines: Sequence[Outline]) -> None:
        self._lowering = lowering
        self._outlines = outlines
        self._functions: dict[str, list[Function]] = {}
        self._loose_sites: dict[Namespace, Site] = {}

    @cached_property
    def _code_indices(self) -> list[_CodeIndex]:
        runs = (run for outline in self._outlines for run in outline.runs)
        is_glsl = self._lowering.request.language is Language.GLSL
        return [index for run in runs if (index := _code_index(run, is_glsl)).items]

    @cached_property
    def code_version(self) -> Hashable:
        return self._lowering.token, tuple(index.items for index in self._code_indices)

    def functions(self, name: str) -> Sequence[Function]:
        if name not in self._functions:
            groups = [d.functions[name] for d in self._code_indices if name in d.functions]
            self._functions[name] = [self._function(found) for group in groups for found in group]
        return self._functions[name]

    def all_functions(self) -> list[Function]:
        return self.functions_containing("")

    def functions_containing(self, text: str) -> list[Function]:
        return [self._function(found) for d in self._code_indices for found in d.containing(text)]

    def function_names(self) -> set[str]:
        return set[str]().union(*(index.functions for index in self._code_indices))

    def static_names(self) -> set[str]:
        return set[str]().union(*(index.statics for index in self._code_indices))

    def statics(self, name: str) -> list[Static]:
        groups = [d.statics[name] for d in self._code_indices if name in d.statics]
        return [self._static(found) for group in groups for found in group]

    def all_statics(self) -> list[Static]:
        return self.statics_containing("")

    def statics_containing(self, text: str) -> list[Static]:
        groups = (index.containing(text, statics=True) for index in self._code_indices)
        return [self._static(found) for group in groups for found in group]

    def structs(self, name: str) -> list[Struct]:
        lowering, found = self._lowering, []
        for record, item in lowering.index.anywhere(name):
            if isinstance(record, StructRecord) and record.generics is None:
                site = Site(record.name, lowering.scope_of(item))
                found.append(
                    lowering.as_type(lowering.entity(record, site.scope, None, site), site)
                )
        return [type_ for type_ in found if isinstance(type_, Struct)]

    def type(self, written: Expression, namespace: Namespace = ()) -> Type:
        site = self._loose_site(namespace)
        return self._lowering.as_type(self._lowering.evaluate(written, site), site)

    def constant(self, written: Expression, namespace: Namespace = ()) -> int | None:
        value = self._lowering.evaluate(written, self._loose_site(namespace))
        return int(value) if isinstance(value, int) and not isinstance(value, Specialized) else None

    def _loose_site(self, namespace: Namespace) -> Site:
        if namespace not in self._loose_sites:
            item = Item((), namespace, self._outlines[0].unit if self._outlines else MAIN)
            self._loose_sites[namespace] = Site(Fragment("", 0), Scope(item))
        return self._loose_sites[namespace]

    def _kept(
        self, found: _Found, make: Callable[[Lowering, _Found], _T], key: object = None
    ) -> _T:
        results, key = self._lowering.meaning(found.item).results, key or found.record
        value: _T | None = results.get(key)
        if value is None:
            value = results[key] = make(self._lowering, found)
        return value

    def _function(self, found: _Found) -> Function:
        return self._kept(found, _function)

    def _static(self, found: _Found) -> Static:
        return self._kept(found, _static)

    def marked_entry_points(self, outlines: Iterable[Outline]) -> Iterator[EntryPoint]:
        language = self._lowering.request.language
        is_slang, marks = language is Language.SLANG, _MARKS.get(language, {"shader"})
        for run in (run for outline in outlines for run in outline.runs):
            candidates = [_Found(*pair) for pair in run.functions if pair[1].result.head.attributes]
            for found in (*candidates, *(_static_methods(run) if is_slang else ())):
                record = found.record
                assert isinstance(record, FunctionRecord)
                if record.body and not marks.isdisjoint(_attribute_names(record.result)):
                    yield self._entry_point(found, Entry(record.result.name.text))

    def entry_point(self, entry: Entry, outlines: Sequence[Outline]) -> EntryPoint | None:
        """The first of these outlines to define the function has it."""
        path, generics = split_generics(entry.name)
        *scopes, name = re.split(r"::|\.", path)
        candidates = [
            _Found(item, record)
            for outline in outlines
            for run in outline.runs
            for item, record in run.functions
            if record.result.name.text == name and record.body and not record.owner
        ]
        if scopes and not candidates:
            candidates = [found for d in self._code_indices for found in d.functions.get(name, ())]
        if not candidates:
            return None
        best = min(candidates, key=lambda found: found.item.namespace != tuple(scopes))
        written = split_arguments(generics[1:-1]) if generics else ()
        specializations = (*(part.text for part in written), *entry.specializations)
        return self._entry_point(best, Entry(name, entry.stage, entry.file, specializations))

    def _entry_point(self, found: _Found, entry: Entry) -> EntryPoint:
        function = self._function(found)

        def make(lowering: Lowering, found: _Found) -> EntryPoint:
            signature = _signature(lowering, found, entry.specializations)
            assert isinstance(found.record, FunctionRecord)
            lowering.check_parameters(found.record, found.item)
            result = signature.result
            stage = entry.stage or _marked_stage(result, lowering.request.language)
            return EntryPoint(
                entry.name, stage, function, result.annotations, signature.parameters, result
            )

        if entry.specializations:  # They may name any definition.
            return make(self._lowering, found)
        return self._kept(found, make, (found.record, entry))


def _code(found: _Found) -> str:
    record = found.record
    code = record.body if isinstance(record, FunctionRecord) else record.initializer
    return code.text if code else ""


def _is_private(record: VariableRecord, is_glsl: bool) -> bool:
    """In GLSL, a global with a value and no storage qualifier is what HLSL calls static."""
    modifiers = record.head.modifiers
    if is_glsl and record.initializer:
        return modifiers.isdisjoint(("uniform", "const"))
    return not PRIVATE.isdisjoint(modifiers)


def _marked_stage(result: Variable, language: Language) -> Stage | None:
    if (mark := result.annotations.attribute("shader")) and mark.arguments:
        return STAGE_NAMES.get(str(mark.arguments[0].value).lower())
    stages = _WGSL_STAGES if language is Language.WGSL else _IMPLIED_STAGES
    implied = (stage for name, stage in stages.items() if result.annotations.attribute(name))
    return next(implied, None)


def _static_methods(run: SectionItems) -> Iterator[_Found]:
    for item in run.definitions:
        for struct in item.records:
            if isinstance(struct, StructRecord) and struct.members and not struct.generics:
                for member in struct.members():
                    if (
                        isinstance(member, FunctionRecord)
                        and "static" in member.result.head.modifiers
                    ):
                        yield _Found(item, member, (struct,))


def _attribute_names(record: VariableRecord) -> Iterator[str]:
    return (attribute_name(written.content.text) for written in record.head.attributes)


def _scope(lowering: Lowering, found: _Found) -> Scope:
    scope = lowering.scope_of(found.item)
    for owner in found.owners:
        if isinstance(
            value := lowering.entity(owner, scope, None, Site(owner.name, scope)), Instance
        ):
            scope = value.scope
    return scope


def _later(lowering: Lowering, found: _Found, make: Callable[[Lowering, _Found], _T]) -> Lazy[_T]:
    """Other programs will share the result, and must not keep this one's resolver alive."""
    meaning = lowering.meaning(found.item)
    return Lazy(lambda: make(cast(Lowering, user_of(found.item, meaning)), found))


def _signature(lowering: Lowering, found: _Found, specializations: Sequence[str] = ()) -> Signature:
    assert isinstance(found.record, FunctionRecord)
    return lowering.signature(found.record, _scope(lowering, found), specializations)


def _function(lowering: Lowering, found: _Found) -> Function:
    item, record, owners = found
    assert isinstance(record, FunctionRecord)
    name, body, parameters = record.result.name, record.body, record.parameters()
    namespace, owner = item.namespace, owners[-1].name.text if owners else None
    if record.owner:
        is_namespace = namespace + record.owner in lowering.index.namespaces
        namespace += record.owner if is_namespace else record.owner[:-1]
        owner = None if is_namespace else record.owner[-1]
    return Function(
        name.text,
        namespace,
        owner,
        item.span(name.start, name.end),
        tuple(parameter.name.text for parameter in parameters),
        tuple(parameter.initializer.text for parameter in parameters if parameter.initializer),
        frozenset(name for r in (record.result, *parameters) for name in _attribute_names(r)),
        record.result.head.modifiers,
        body and body.text,
        body and item.span(body.start, body.end),
        _later(lowering, found, _signature),
        item.derived.setdefault(record, {}),
    )


def _static(lowering: Lowering, found: _Found) -> Static:
    item, record, owners = found
    assert isinstance(record, VariableRecord)
    return Static(
        record.name.text,
        item.namespace,
        owners[-1].name.text if owners else None,
        record.head.modifiers,
        record.initializer and record.initializer.text,
        _later(lowering, found, _variable),
        item.derived.setdefault(record, {}),
    )


def _variable(lowering: Lowering, found: _Found) -> Variable:
    assert isinstance(found.record, VariableRecord)
    return lowering.variable(found.record, _scope(lowering, found))
