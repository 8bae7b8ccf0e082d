"""Where the lowering of WGSL differs: its types, its numbers and its order-free module scope."""

from collections.abc import Sequence
from dataclasses import replace

from bindlens.doubts import DoubtKind
from bindlens.expressions.tree import Call, Expression, Literal, Name
from bindlens.findings import Doubt, Span
from bindlens.program import wgsl_numbers as numbers
from bindlens.program.annotations import Annotations
from bindlens.program.builtins import BOOL, FLOAT, INT, UINT, Builtin
from bindlens.program.definitions import Arguments
from bindlens.program.evaluator import Site, quote
from bindlens.program.lowering import Lowering
from bindlens.program.outline import Item
from bindlens.program.resources import CONSTANT_BUFFER, STORAGE_BLOCK, ResourceClass, Traits
from bindlens.program.scopes import Aggregate, Named, Scope, Value
from bindlens.program.types import (
    VOID,
    Array,
    Block,
    BlockKind,
    Intrinsic,
    Matrix,
    Resource,
    Scalar,
    Type,
    Unknown,
    Vector,
)
from bindlens.program.wgsl_types import BUILTINS, HALF
from bindlens.syntax.records import AliasRecord, StructRecord, VariableRecord

_READ_ONLY_STORAGE = Traits(ResourceClass.SRV, raw=True)
# What a variable holds in each of these address spaces is the contents of a buffer.
_BUFFERS = {
    "uniform": (BlockKind.CONSTANT, CONSTANT_BUFFER),
    "immediate": (BlockKind.CONSTANT, CONSTANT_BUFFER),
    "push_constant": (BlockKind.CONSTANT, CONSTANT_BUFFER),
    "storage, read_write": (BlockKind.STORAGE, STORAGE_BLOCK),
    "storage, read": (BlockKind.STORAGE, _READ_ONLY_STORAGE),
}
_CONDITIONS = ("if", "elif", "else")  # WESL's attributes, which its linker obeys
_CONCRETE: dict[type, Scalar] = {
    **dict.fromkeys((int, numbers.Signed), INT),
    **dict.fromkeys((float, numbers.Single), FLOAT),
    numbers.KINDS["uint"]: UINT,
    numbers.Half: HALF,
}


def condition_on(annotations: Annotations) -> Doubt | None:
    """For a declaration that a WESL attribute such as `@if(FOG)` may remove."""
    if (written := annotations.attribute(*_CONDITIONS)) is None:
        return None
    arguments = ", ".join(argument.text for argument in written.arguments)
    return _conditional(f"{written.name}({arguments})".removesuffix("()"), written.brackets)


def _conditional(attribute: str, span: Span) -> Doubt:
    return Doubt(DoubtKind.NOT_EVALUATED, quote(f"@{attribute}"), span, "the linker decides")


class WgslLowering(Lowering):
    def builtin_names(self, glsl_names: bool) -> dict[str, Builtin]:
        return BUILTINS

    def _out_of_sight(self, record: Named, item: Item, site: Site) -> bool:
        return False

    def entity(self, record: Named, scope: Scope, arguments: Arguments, site: Site) -> Value:
        if isinstance(record, AliasRecord | StructRecord | VariableRecord):
            for content, start, end in record.head.attributes:
                if content.text.partition("(")[0].strip() in _CONDITIONS:
                    return _conditional(content.text, scope.item.span(start, end))
            if "override" in record.head.modifiers:
                here = Site(record.name, scope)
                return here.doubt("a pipeline may override", DoubtKind.OVERRIDABLE)
        return super().entity(record, scope, arguments, site)

    # Types

    def _declared_type(self, record: VariableRecord, scope: Scope) -> Type:
        modifiers, site = record.head.modifiers, Site(record.name, scope)
        if record.type:
            type_ = self.as_type(self.written_type(record.type, frozenset(), scope), site)
        else:
            type_ = self._inferred(record, scope)
        for space, (kind, traits) in _BUFFERS.items():
            if (modifiers | {"read"}).issuperset(space.split(", ")):  # `read` is the default
                if isinstance(type_, Array) and type_.of_bindings:
                    return replace(type_, element=Block(kind, traits, type_.element, None, space))
                return Block(kind, traits, type_, None, space)
        return type_

    def _inferred(self, record: VariableRecord, scope: Scope) -> Type:
        if not record.head.modifiers:  # the result of a function
            return VOID
        if record.initializer and record.initializer.text in ("true", "false"):
            return BOOL
        value = self.value(record.initializer, scope) if record.initializer else None
        known = _CONCRETE.get(type(value))
        return known or Unknown(Site(record.name, scope).doubt("has no written type"))

    def builtin(self, builtin: Builtin, name: Name, site: Site) -> Value:
        written = name.arguments or ()
        if not isinstance(builtin, Traits | str):
            return builtin
        if builtin == "ptr":
            return Intrinsic("ptr")
        if isinstance(builtin, Traits) and builtin.resource_class is ResourceClass.UAV:
            words = [one.name if isinstance(one, Name) else "?" for one in written]
            return Resource(f"{name.name}<{', '.join(words)}>", builtin)
        element = self.as_type(self.evaluate(written[0], site), site) if written else None
        if isinstance(builtin, Traits):
            return Resource(name.name, builtin, element)
        if element is None:
            return site.doubt("lacks its type argument")
        if builtin.endswith("array"):
            length = self.evaluate(written[1], site) if len(written) > 1 else None
            array = self.array(element, length, site)
            if isinstance(array, Array):
                array = replace(array, of_bindings=builtin == "binding_array")
            return array
        if not isinstance(element, Scalar):
            return element if isinstance(element, Unknown) else site.doubt("holds no numbers")
        if builtin == "atomic":
            return Intrinsic(builtin, (element,))
        first, last = int(builtin[3]), int(builtin[-1])
        return Vector(element, first) if builtin.startswith("vec") else Matrix(element, last, first)

    # Constant expressions

    def evaluate(self, expression: Expression, site: Site) -> Value:
        if not isinstance(expression, Literal):
            return super().evaluate(expression, site)
        number = numbers.literal(expression.text)
        return site.doubt("is not a number") if number is None else number

    def as_integer(self, value: Value, site: Site) -> int | Doubt:
        if isinstance(value, float) or (isinstance(value, int) and value < 0):
            return site.doubt("is negative" if value < 0 else "is not an integer")
        return super().as_integer(value, site)

    def convert(self, value: Value, to: Type, site: Site) -> Value:
        if isinstance(to, Scalar) and (kind := numbers.KINDS.get(to.name)):
            if isinstance(value, Aggregate) and len(value.values) < 2:
                value = value.values[0] if value.values else 0
            if isinstance(value, int | float):
                number = numbers.convert(value, kind)
                return site.doubt("is out of range") if number is None else number
        if isinstance(to, Array) and isinstance(to.element, Array):  # These can grow without bound.
            return site.unevaluated()
        converted = super().convert(value, to, site)
        if isinstance(to, Vector) and isinstance(converted, Aggregate):
            return _vector(converted.values, to.length, site)
        return converted

    def _call(self, call: Call, site: Site) -> Value:
        callee = call.callee
        if not isinstance(callee, Name) or callee.owner or callee.arguments:
            return super()._call(call, site)
        name = callee.name
        is_inferred = name in ("array", "vec2", "vec3", "vec4")
        if not (is_inferred or name in numbers.FUNCTIONS or name == "pow"):
            return super()._call(call, site)
        values = [self._operand(argument, site) for argument in call.arguments]
        if name == "pow":
            return site.unevaluated()
        if not is_inferred:
            return self._arithmetic(name, values, site)
        if name == "array":
            return self._of_one_type(values, site)
        vector = _vector([part for one in values for part in _components(one)], int(name[3]), site)
        return self._of_one_type(vector.values, site) if isinstance(vector, Aggregate) else vector

    def _of_one_type(self, values: Sequence[Value], site: Site) -> Value:
        """The elements of a vector or array whose type is inferred from them."""
        leaves = [part for value in values for part in _components(value)]
        known = [leaf for leaf in leaves if isinstance(leaf, int | float)]
        if len(known) < len(leaves):
            return site.unevaluated(leaves)
        kind = numbers.common_kind(known)

        def converted(value: Value) -> Value:
            if isinstance(value, int | float):
                number = numbers.convert(value, kind)
                return site.doubt("is out of range") if number is None else number
            return Aggregate(tuple(map(converted, _components(value))))

        return Aggregate(tuple(map(converted, values)))

    def _arithmetic(self, operator: str, values: Sequence[Value], site: Site) -> Value:
        """On vectors, it works on each component."""
        lengths = {len(value.values) for value in values if isinstance(value, Aggregate)}
        if len(lengths) == 1 and (length := lengths.pop()) <= 4:
            columns = [(_components(value) * length)[:length] for value in values]
            rows = zip(*columns, strict=True)
            return Aggregate(tuple(self._of_scalars(operator, row, site) for row in rows))
        return self._of_scalars(operator, values, site)

    def _of_scalars(self, operator: str, values: Sequence[Value], site: Site) -> Value:
        known = [value for value in values if isinstance(value, int | float)]
        if len(known) == len(values) and (result := numbers.apply(operator, known)) is not None:
            return result
        return site.unevaluated(values)


def _vector(components: Sequence[Value], length: int, site: Site) -> Value:
    """A single component stands for all."""
    if len(components) not in (1, length):
        return site.unevaluated(components)
    return Aggregate(tuple(components) * (length // len(components)))


def _components(value: Value) -> tuple[Value, ...]:
    return value.values if isinstance(value, Aggregate) else (value,)
