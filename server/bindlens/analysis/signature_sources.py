"""Finds a program's root signatures, and which of them each entry point runs under.

One is written in an attribute, in a macro that the command line names, or in a library's subobject.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span
from bindlens.invocation import RAY_STAGES, Stage
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import CompilesRootSignatures
from bindlens.layout.model import Layout
from bindlens.layout.reflect import entry_point
from bindlens.program import model
from bindlens.program.annotations import Argument
from bindlens.program.model import Program
from bindlens.program.types import Intrinsic, Variable
from bindlens.syntax.root_signature import Fault, FaultKind, RootSignature, Scope
from bindlens.syntax.root_signature_parser import parse_root_signature

# The rules may not import `syntax/`, so they take `Fault` and `FaultKind` from here.
__all__ = ["Assignment", "Fault", "FaultKind", "SignatureSources", "find_signatures"]

_SUBOBJECT_SCOPES = {"GlobalRootSignature": Scope.GLOBAL, "LocalRootSignature": Scope.LOCAL}
_HIT_GROUPS = ("TriangleHitGroup", "ProceduralPrimitiveHitGroup")


class Assignment(NamedTuple):
    """The root signatures that one entry point runs under."""

    entry: EntryPoint | None  # None: a macro holds the signature, and there is no entry point
    signatures: tuple[RootSignature, ...]  # one, or a global and then a local one
    complete: bool  # no other signature, and no unread text, can supply a resource


@dataclass(slots=True, eq=False)
class SignatureSources:
    compiler: CompilesRootSignatures | None = None  # None if the compiler does not read them
    written: list[RootSignature] = field(default_factory=list)  # whether in force or not
    unread: list[Doubt] = field(default_factory=list)  # those whose text is not known
    assignments: list[Assignment] = field(default_factory=list)
    bare: list[EntryPoint] = field(default_factory=list)  # the host gives these their global one

    def from_host(self, text: str, program: Program) -> list[Assignment]:
        """What holds if the host gives this signature to the entry points that bring none."""
        signature = parse_root_signature(text, Span(None, 0, len(text)), program.caches)
        local = {one.entry: one.signatures for one in self.assignments}
        complete = _alone(None, signature).complete
        return [Assignment(e, (signature, *local.get(e, ())), complete) for e in self.bare]


def find_signatures(layout: Layout, program: Program) -> SignatureSources:
    """A compiler may read them although its target has none: Direct3D 12 runs older shaders too."""
    compiler = next((one for one in layout.facts if isinstance(one, CompilesRootSignatures)), None)
    if not (compiler or APIS[layout.invocation.target].has_root_signatures):
        return SignatureSources()
    return _Finder(program, compiler).find()


class _Finder:
    def __init__(self, program: Program, compiler: CompilesRootSignatures | None) -> None:
        self._program = program
        self._settings = compiler or CompilesRootSignatures()
        self._found = SignatureSources(compiler)

    def find(self) -> SignatureSources:
        exports, assignments = self._settings.exports, self._found.assignments
        from_macro = self._from_macro()
        entries = [e for e in self._program.entry_points if not exports or e.name in exports]
        if self._settings.standalone:  # dxc only preprocesses the file
            return self._found
        subobjects = self._subobjects()
        for entry in entries:
            from_attribute = self._from_attribute(entry)  # compiled even if the macro replaces it
            brings_global = bool(
                self._settings.macro or entry.annotations.attribute("rootsignature")
            )
            if entry.stage in RAY_STAGES or (entry.stage is Stage.NODE and not brings_global):
                assignments += subobjects.assign(entry_point(entry))
                brings_global = bool(subobjects.signatures[Scope.GLOBAL])
            elif signature := from_macro or from_attribute:
                assignments.append(_alone(entry_point(entry), signature))
            if not brings_global:
                self._found.bare.append(entry_point(entry))
        if from_macro and not entries:
            assignments.append(_alone(None, from_macro))
        return self._found

    def _from_macro(self) -> RootSignature | None:
        if macro := self._program.macro:
            return self._parse(macro, Scope.EITHER if self._settings.standalone else Scope.GLOBAL)
        if self._settings.macro:
            self._found.unread.append(Doubt(DoubtKind.UNDEFINED, self._settings.macro))
        return None

    def _from_attribute(self, entry: model.EntryPoint) -> RootSignature | None:
        """Of several attributes, the last one counts."""
        for attribute in reversed(entry.annotations.attributes):
            if attribute.name == "rootsignature" and attribute.arguments:
                misplaced = Fault(FaultKind.ON_RAY_SHADER, attribute.span)
                fault = misplaced if entry.stage in RAY_STAGES else None
                return self._read(attribute.arguments[0], Scope.GLOBAL, fault)
        return None

    def _subobjects(self) -> "_Subobjects":
        subobjects = _Subobjects()
        for kind, variable in self._subobject_declarations():
            first = variable.items[0]
            if scope := _SUBOBJECT_SCOPES.get(kind):
                fault = Fault(FaultKind.EMPTY_SUBOBJECT, first.span) if first.value == "" else None
                subobjects.signatures[scope][variable.name] = self._read(first, scope, fault)
            else:
                subobjects.add(kind, variable)
        return subobjects

    def _subobject_declarations(self) -> Iterator[tuple[str, Variable]]:
        program = self._program
        if self._found.compiler is None:
            return
        variables = [variable for variable in program.globals if variable.items]
        if any(entry.stage in RAY_STAGES for entry in program.entry_points):
            statics = program.names.all_statics()  # slow, so not asked of every shader
            variables += (one.variable() for one in statics if '"' in (one.initializer or ""))
        for variable in variables:
            if variable.items and isinstance(variable.type, Intrinsic):
                yield variable.type.name, variable

    def _read(self, literals: Argument, scope: Scope, fault: Fault | None) -> RootSignature | None:
        """None, with a note of why, unless the argument is made of string literals."""
        if isinstance(literals.value, str) and literals.text.startswith('"'):
            return self._parse(literals, scope, fault)
        doubt = literals.value
        if not isinstance(doubt, Doubt) or doubt.kind is not DoubtKind.UNDEFINED:
            shown = " ".join(literals.text.split())[:40]
            doubt = Doubt(DoubtKind.NOT_EVALUATED, shown, literals.span, "is not a string literal")
        self._found.unread.append(doubt)
        return None

    def _parse(self, source: Argument, scope: Scope, fault: Fault | None = None) -> RootSignature:
        caches, minor = self._program.caches, self._settings.minor_version
        signature = parse_root_signature(
            source.text, source.span, caches, minor_version=minor, scope=scope
        )
        if fault:
            signature = replace(signature, violations=(fault, *signature.violations))
        self._found.written.append(signature)
        return signature


def _alone(entry: EntryPoint | None, signature: RootSignature) -> Assignment:
    return Assignment(entry, (signature,), complete=not (signature.fault or signature.is_local))


class _Subobjects:
    """The subobjects of one library, associated with its exports as Direct3D 12 does it.

    An association that names a shader, or a hit group of it, comes first. Then comes one that names
    no export, and last a signature that no association names.
    """

    def __init__(self) -> None:
        # By scope and name. A signature that could not be read is None.
        self.signatures: dict[Scope, dict[str, RootSignature | None]] = defaultdict(dict)
        self._others: set[str] = set()  # the names of subobjects that are no signatures
        self._associated: dict[str, set[str]] = defaultdict(set)  # by export; "" for the default
        self._hit_groups: dict[str, list[str]] = defaultdict(list)  # by shader
        self._has_unread = False

    def add(self, kind: str, variable: Variable) -> None:
        """Take note of a subobject that is not a root signature."""
        self._others.add(variable.name)
        words = [item.value for item in variable.items if isinstance(item.value, str)]
        if kind in _HIT_GROUPS:
            self._has_unread |= len(words) < len(variable.items)
            for shader in words:
                self._hit_groups[shader].append(variable.name)
        elif kind == "SubobjectToExportsAssociation":
            self._has_unread |= len(words) != 2
            for subobject, exports in [words] if len(words) == 2 else ():
                for export in [name for name in exports.split(";") if name] or [""]:
                    self._associated[export].add(subobject)

    def assign(self, entry: EntryPoint) -> Iterator[Assignment]:
        """Nothing, if no signature of this library is known to be the entry point's."""
        exports = (entry.name, *self._hit_groups.get(entry.name, ()))
        named = {name for export in exports for name in self._associated.get(export, ())}
        global_, local = (self._candidates(scope, named) for scope in (Scope.GLOBAL, Scope.LOCAL))
        known = tuple(only[0] for only in (global_, local) if len(only) == 1 and only[0])
        # What an association names outside this library may be a signature too.
        here = self._others.union(*self.signatures.values())
        foreign = named.union(self._associated.get("", ())) - here
        complete = len(global_) == 1 and len(known) == len(global_) + len(local) and not foreign
        if known and not self._has_unread:
            yield Assignment(entry, known, complete and not any(one.fault for one in known))

    def _candidates(self, scope: Scope, named: set[str]) -> list[RootSignature | None]:
        signatures = self.signatures[scope]
        unassociated = signatures.keys() - set().union(*self._associated.values())
        for names in (named, self._associated.get("", ()), unassociated):
            if found := [signatures[name] for name in signatures if name in names]:
                return found
        return []
