"""Function bodies as trees. Locals are resolved to numbers; every other name is left as written."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias


@dataclass(slots=True, eq=False, repr=False)
class Literal:
    value: int | float | None  # None for a string


@dataclass(slots=True, eq=False, repr=False)
class Local:
    slot: int  # the parameters come first


@dataclass(frozen=True, slots=True)
class Name:
    name: str
    qualifiers: tuple[str, ...] = ()  # an empty first one stands for a leading `::`
    arguments: str = ""  # of a template, with their brackets

    @property
    def text(self) -> str:
        return "::".join((*self.qualifiers, self.name)) + self.arguments


@dataclass(slots=True, eq=False, repr=False)
class Member:
    base: "Expression"
    name: str


@dataclass(slots=True, eq=False, repr=False)
class Index:
    base: "Expression"
    index: "Expression"


@dataclass(slots=True, eq=False, repr=False)
class Call:
    callee: "Expression"
    arguments: list["Expression"]


@dataclass(slots=True, eq=False, repr=False)
class Unary:
    operator: str
    operand: "Expression"


@dataclass(slots=True, eq=False, repr=False)
class Binary:
    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(slots=True, eq=False, repr=False)
class Assign:
    operator: str  # the `+` of `+=` and `++`; empty for `=`
    target: "Expression"
    value: "Expression"
    postfix: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Conditional:
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(slots=True, eq=False, repr=False)
class Cast:
    type: str
    operand: "Expression"


@dataclass(slots=True, eq=False, repr=False)
class Braces:
    items: list["Expression"]


Expression: TypeAlias = (
    Literal
    | Local
    | Name
    | Member
    | Index
    | Call
    | Unary
    | Binary
    | Assign
    | Conditional
    | Cast
    | Braces
)


@dataclass(slots=True, eq=False, repr=False)
class Declare:
    slot: int
    type: str
    lengths: list[Expression | None]
    initializer: Expression | None
    lasting: bool  # static and not const: it keeps its value between calls


@dataclass(slots=True, eq=False, repr=False)
class Block:
    statements: list["Statement"]


@dataclass(slots=True, eq=False, repr=False)
class If:
    condition: Expression
    then: "Statement"
    otherwise: "Statement | None"


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    condition: Expression | None
    step: Expression | None
    body: "Statement"
    tests_first: bool


@dataclass(slots=True, eq=False, repr=False)
class Switch:
    selector: Expression
    cases: list[tuple[Expression | None, Block]]  # None is `default`


@dataclass(slots=True, eq=False, repr=False)
class Jump:
    keyword: str  # return, break, continue or discard
    value: Expression | None = None


Statement: TypeAlias = Declare | Block | If | Loop | Switch | Jump | Expression


HEAPS = ("ResourceDescriptorHeap", "SamplerDescriptorHeap")
COUNTING = ("IncrementCounter", "DecrementCounter")
RETURNED = "return"


class Form(Enum):
    VARIABLE = auto()
    CALL = auto()
    METHOD = auto()
    FIELD = auto()


class Mention(NamedTuple):
    """A name that is no local, where it stands."""

    name: Name
    form: Form
    # The text of each enclosing `if` that reads no local, with the value that leads here.
    conditions: tuple[tuple[str, bool], ...]
    arity: int = 0  # of a call
    subscripts: int = 0  # that follow a variable
    member: str | None = None  # that follows the subscripts
    into: str = ""  # for a heap: the type that receives it, or RETURNED; empty if not known


class Body(NamedTuple):
    code: Statement
    mentions: tuple[Mention, ...]  # each once, in the order in which a compiler meets them
