"""The program: what all three languages lower to, and all that an allocator sees."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol

from bindlens.caches import Caches
from bindlens.expressions.tree import Expression
from bindlens.findings import Location, Origin, Place, Span
from bindlens.invocation import Entry, Language, Stage
from bindlens.pace import Pace
from bindlens.program.annotations import Annotations, Argument
from bindlens.program.types import Order, Struct, Type, Variable
from bindlens.source.definitions import Defines
from bindlens.source.expansion import Condition, Directive, Expansion, Settings, Trouble
from bindlens.source.text import Text


@dataclass(frozen=True, slots=True)
class Request:
    """What a compiler's package tells the front end about one invocation."""

    units: tuple[tuple[str, ...], ...]  # the files of each module on the command line
    settings: Settings  # with the compiler's predefined macros among the defines
    language: Language  # whose built-in names and look-up rules apply
    entries: tuple[Entry, ...] = ()  # if none, every function that an attribute marks as one
    # Slang with GLSL's type names too. `#version` and `import glsl` also turn this on.
    glsl_names: bool = False
    prelude: str = ""  # source text of the compiler's own structs, aliases and constants
    intrinsics: frozenset[str] = frozenset()  # names, as `vk::SpirvType`, to keep as `Intrinsic`
    specializations: tuple[str, ...] = ()  # arguments for the global `type_param`s, in order
    unscoped_enums: bool = False  # a Slang `enum` puts its cases in the scope around it
    int_enums: bool = False  # an `enum` takes the bytes of an `int`, whatever its underlying type
    first_order: Order | None = None  # as if the source began with this `#pragma pack_matrix`
    # The settings of each command-line module, by its first file, that does not use `settings`.
    module_settings: tuple[tuple[str, Settings], ...] = ()
    macro: str | None = None  # a macro whose final value is wanted as `Program.macro`
    is_effect: bool = False  # its techniques name the entry points, or give them their stages


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Variable, ...]
    result: Variable  # named `$Result`, with the function's attributes and semantic


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    """A function, method, constructor, operator or property. Its body is only text."""

    name: str  # `operator[]`, `__init` and `__subscript` are names too
    namespace: tuple[str, ...]
    owner: str | None  # the struct, for a method; also if it is defined outside
    span: Span  # of the name
    parameter_names: tuple[str, ...]
    defaults: tuple[str, ...]  # the default arguments' text
    attribute_names: frozenset[str]  # its own and its parameters', spelt like `Attribute.name`
    modifiers: frozenset[str]
    body: str | None  # after macro expansion, with its braces; None for a prototype
    body_span: Span | None
    signature: Callable[[], Signature]  # resolves types on the first call
    # For results of its text alone, which outlive a change to the types that it names.
    derived: dict[object, Any]


@dataclass(frozen=True, slots=True)
class Static:
    """A global or static member that the host does not supply. Its value may name resources."""

    name: str
    namespace: tuple[str, ...]
    owner: str | None
    modifiers: frozenset[str]
    initializer: str | None
    variable: Callable[[], Variable]
    derived: dict[object, Any] = field(compare=False)  # as a function's


@dataclass(frozen=True, slots=True)
class EntryPoint:
    name: str
    stage: Stage | None  # from the command line, else `[shader]`, else `[numthreads]`
    function: Function
    annotations: Annotations
    parameters: tuple[Variable, ...]
    result: Variable


@dataclass(frozen=True, slots=True, eq=False)
class Module:
    path: str  # its first file
    imported: bool
    # Globals that are not `static` or `groupshared`, in the order written; then those of each
    # `__include`d file. A GLSL default such as `layout(std430) buffer;` has the name "".
    variables: Sequence[Variable]
    # The same as a tree, for compilers that go level by level: a namespace, or an `__include`d
    # file, is a nested list.
    tree: "Nested"
    directives: tuple[Directive, ...]
    members: int  # of its variables, with nested structs written out


Nested = Sequence["Variable | Nested"]


class Names(Protocol):
    """Look-ups that few programs need. Each is computed when it is first asked for."""

    @property
    def code_version(self) -> Hashable:
        """It is equal for two programs that have the same functions and statics."""

    def functions(self, name: str) -> Sequence[Function]:
        """Every function and method of this name, in any scope."""

    def all_functions(self) -> Sequence[Function]: ...

    def functions_containing(self, text: str) -> Sequence[Function]:
        """Those whose body has this text."""

    def function_names(self) -> Set[str]: ...

    def static_names(self) -> Set[str]: ...

    def statics(self, name: str) -> Sequence[Static]: ...

    def all_statics(self) -> Sequence[Static]: ...

    def statics_containing(self, text: str) -> Sequence[Static]:
        """Those whose initialiser has this text."""

    def structs(self, name: str) -> Sequence[Struct]:
        """The structs of this name that take no type arguments."""

    def type(self, written: Expression, namespace: tuple[str, ...] = ()) -> Type:
        """What a type written in a function body means; `Unknown` if it is no type."""

    def constant(self, written: Expression, namespace: tuple[str, ...] = ()) -> int | None:
        """The value of an integer or boolean constant expression over global names."""


@dataclass(frozen=True, slots=True, eq=False)
class Program:
    language: Language
    modules: tuple[Module, ...]  # the command line's, then their imports, breadth first
    entry_points: tuple[EntryPoint, ...]
    troubles: tuple[Trouble, ...]
    texts: Mapping[str, Text]  # every file that was read
    names: Names
    origin: Callable[[Place], Origin]
    expanded: Callable[[Span], str]  # the text of a span, after macro expansion
    caches: Caches  # those of the workspace
    pace: Pace  # likewise
    # For each included or imported file, the line of a command-line file that leads to it.
    reached_by: Mapping[str, Location] = field(default_factory=dict)
    macro: Argument | None = None  # the value of `Request.macro`
    expansions: Sequence[Expansion] = ()  # of its translation units
    has_pointers: bool = False  # If not, a search for them can be skipped.
    defines: Defines = ()  # of the command line, for all modules

    @property
    def globals(self) -> list[Variable]:
        return [variable for module in self.modules for variable in module.variables]

    @property
    def conditions(self) -> Iterator[Condition]:
        """Every `#if` and its like that was evaluated."""
        return chain.from_iterable(expansion.conditions for expansion in self.expansions)

    def locate(self, place: Place) -> Location:
        return self.origin(place).location
