"""Calls, written out in place as dxc inlines them, from an entry point down."""

from collections.abc import Callable, Sequence

from bindlens.expressions import tree
from bindlens.limits import NESTING
from bindlens.program.builtins import INT
from bindlens.program.model import Function
from bindlens.program.types import Intrinsic, Resource, Struct, Variable
from bindlens.program.usage import builtins, overloads
from bindlens.program.usage.arithmetic import COMPONENTWISE, MIXING
from bindlens.program.usage.builtins import Behaviour, Effect
from bindlens.program.usage.evaluator import RESULT, THIS, Frame, select
from bindlens.program.usage.flow import Flow
from bindlens.program.usage.reachable import clip_planes
from bindlens.program.usage.scope import Global, Scope, home_of, known
from bindlens.program.usage.sources import is_uniform
from bindlens.program.usage.state import State, Store
from bindlens.program.usage.values import (
    NOTHING,
    RUNTIME,
    Value,
    construct,
    contents,
    convert,
    from_all,
    from_any,
)

Place = tuple[Value, Callable[[Value], None]]
_STEPS_PER_CALL = 10  # a call takes about as long as this many expressions
_RUNTIME = Value(None, RUNTIME)


class Interpreter(Flow):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.binds_parameters = False
        self._active: list[Function] = []
        # Conversions and constructors run where no call shows it.
        self.incomplete = any(name[-1].isalnum() or name[-1] == ">" for name in self.operators)

    def enter(self, function: Function) -> None:
        """Run an entry point, whose result and `out` parameters the pipeline reads."""
        self.state = State({}, {}, NOTHING, certain=True)
        parameters = function.signature().parameters
        places: list[Place] = [(self._argument(one), self.keep) for one in parameters]
        this = (Value(None, RUNTIME), self.keep) if function.owner else None
        self.keep(self._invoke(function, places, this))
        for text in clip_planes(function):
            self.keep(self.evaluate_text(text, None, Frame(function.namespace, function.namespace)))

    def _argument(self, parameter: Variable) -> Value:
        if self.binds_parameters and is_uniform(parameter):
            return self.sources.value(Global(parameter, None))
        return Value(known(parameter.type), RUNTIME, digest=hash(parameter))

    def call(self, node: tree.Call) -> Value:
        callee = node.callee
        if isinstance(callee, tree.Member):
            return self._method(self.place(callee.owner), callee.name, node.arguments)
        if not isinstance(callee, tree.Name) or self.resolve(callee):
            return self._method(self.place(callee), "operator()", node.arguments)
        name, count = callee.name, len(node.arguments)
        this = self.place(tree.Name(THIS)) if THIS in self.state.locals else None
        candidates: Sequence[Function] = ()
        if this and not callee.owner and isinstance(struct := contents(this[0].type), Struct):
            candidates = overloads.methods_of(struct, self.scope.methods(name, count))
        candidates = candidates or self.scope.functions(callee, count, self.frame.within)
        if name in COMPONENTWISE or (name, count) in MIXING:
            candidates = [function for function in candidates if function.owner is None or this]
        if not candidates:
            return self._built_in(callee, node.arguments)
        places = [self.place(argument) for argument in node.arguments]
        if name in COMPONENTWISE or (name, count) in MIXING:
            values = [value for value, _ in places]
            if all(overloads.converts(function, values) for function in candidates):
                return self.give_up(*values)
        return self._dispatch(candidates, places, this)

    def overloaded(self, symbol: str, *operands: Value) -> Value | None:
        if not self.operators or (name := f"operator{symbol}") not in self.operators:
            return None
        type_ = contents(operands[0].type)
        self.incomplete |= type_ is None
        if not isinstance(type_, Struct):
            return None
        methods = overloads.methods_of(type_, self.scope.methods(name, len(operands) - 1))
        places: list[Place] = [(operand, self._write_unfollowed) for operand in operands]
        return self._dispatch(methods, places[1:], places[0])

    def _write_unfollowed(self, value: Value) -> None:
        self.give_up(value)

    def _method(self, receiver: Place, name: str, nodes: Sequence[tree.Expression]) -> Value:
        places = [self.place(node) for node in nodes]
        values = [value for value, _ in places]
        type_ = contents(receiver[0].type)
        methods = self.scope.methods(name, len(nodes))
        if isinstance(type_, Struct) and (own := overloads.methods_of(type_, methods)):
            return self._dispatch(own, places, receiver)
        if (methods and not isinstance(type_, Resource | Intrinsic)) or name == "operator()":
            return self._unfollowed([receiver, *places])
        return self._apply_behaviour(
            name, builtins.of_method(type_, name, values), places, nodes, receiver[0]
        )

    def _built_in(self, callee: tree.Name, nodes: Sequence[tree.Expression]) -> Value:
        name, count = callee.name, len(nodes)
        if name in COMPONENTWISE and count and (name, count) != ("asuint", 3):
            return self.operate(name, *map(self.evaluate, nodes))
        if function := MIXING.get((name, count)):
            return self.branches.checked(function(*map(self.evaluate, nodes)), self.state)
        if name == "sizeof":
            return Value(INT)
        if (name, count) == ("select", 3):
            return select(self.truth(nodes[0]), self.evaluate(nodes[1]), self.evaluate(nodes[2]))
        if type_ := self.scope.type(callee, self.frame.namespace):
            return construct(type_, [self.evaluate(node) for node in nodes])
        places = [self.place(node) for node in nodes]
        return self._apply_behaviour(
            name, builtins.of_function(name, [value for value, _ in places]), places, nodes
        )

    def _apply_behaviour(
        self,
        name: str,
        behaviour: Behaviour,
        places: Sequence[Place],
        nodes: Sequence[tree.Expression] = (),
        receiver: Value = NOTHING,
    ) -> Value:
        inputs = [receiver, _RUNTIME]
        for at, (value, _) in enumerate(places):
            if at not in behaviour.outputs or isinstance(value.type, Struct):  # a payload is both
                inputs.append(value)
            elif behaviour.effect is Effect.KEPT:
                inputs.append(value.weakened())
        result = from_all(behaviour.result, inputs, name)
        if behaviour.effect is not Effect.NONE:
            result.digest = self.steps  # two such calls need not agree
            self.keep(result, surely=behaviour.effect is Effect.KEPT)
        for at in behaviour.outputs:
            value, write = places[at]
            write(result.derived(value.type, at))
        for at in behaviour.maybe_outputs:
            value, write = places[at]
            if value.undefined:
                write(result.derived(value.type, at))
            elif isinstance(nodes[at], tree.Local):
                write(Value(value.type, value.sure, result.maybe))
        return result

    def _unfollowed(self, places: Sequence[Place]) -> Value:
        return self.give_up(*(value for value, _ in places))

    def _dispatch(
        self, candidates: Sequence[Function], places: Sequence[Place], this: Place | None
    ) -> Value:
        chosen = overloads.best(candidates, [value for value, _ in places]) if candidates else []
        if not chosen:
            return self._unfollowed(places)
        if len(chosen) == 1:
            return self._invoke(chosen[0], places, this)
        before, joined = self.state, None
        for function in chosen:
            self.state = before.under(certain=False)
            value = self._invoke(function, places, this)
            self.state.locals[_OVERLOAD] = value
            joined = self.joiner.join(joined, self.state, NOTHING)
        self.state = joined or before
        self.state.certain = before.certain
        value = self.state.locals.pop(_OVERLOAD)
        same_type = len({function.signature().result.type for function in chosen}) == 1
        return value if same_type else from_any(None, [value])

    def _invoke(self, function: Function, places: Sequence[Place], this: Place | None) -> Value:
        signature = function.signature()
        parameters = signature.parameters
        if function.body is None:  # a library may link to it
            outputs = [at for at, p in enumerate(parameters[: len(places)]) if _is_output(p)]
            self.incomplete |= not self.shares_statics
            return self._apply_behaviour(
                function.name, Behaviour(Effect.KEPT, known(signature.result.type), outputs), places
            )
        body = self.scope.body(function)
        if body is None or function in self._active or len(self._active) > NESTING:
            return self._unfollowed(places)
        frame = Frame(function.namespace, home_of(function), known(signature.result.type))
        locals_ = self._arguments(function, places, frame)
        if this and function.owner and "static" not in function.modifiers:
            locals_[THIS] = this[0]
        given, caller, outer = dict(locals_), self.state, self.frame
        self.frame = frame
        self._active.append(function)
        self.steps -= _STEPS_PER_CALL
        start = State(locals_, dict(caller.statics), caller.guard, caller.certain, caller.path)
        end = self.join_jumps("return", 0, self.run(body.code, start))
        self._active.pop()
        self.frame, self.state = outer, caller
        if end is None:
            return self._unfollowed(places)
        caller.statics = end.statics
        for at, (parameter, (old, write)) in enumerate(zip(parameters, places, strict=False)):
            if _is_output(parameter) and end.locals[at] is not given[at]:
                write(convert(end.locals[at], old.type))
        if this and THIS in given and end.locals[THIS] is not given[THIS]:
            this[1](end.locals[THIS])
        return end.locals[RESULT]

    def _arguments(self, function: Function, places: Sequence[Place], frame: Frame) -> Store:
        parameters = function.signature().parameters
        locals_: Store = {RESULT: Value(frame.result, undefined=True)}
        for at, parameter in enumerate(parameters):
            type_, from_end = known(parameter.type), len(parameters) - at
            if at < len(places):
                value = convert(places[at][0], type_)
                if "out" in parameter.modifiers and "in" not in parameter.modifiers:
                    value = Value(value.type, 0, value.maybe)  # dxc may pass it by reference
            elif from_end <= len(function.defaults):
                where = Frame(frame.namespace, frame.within)
                value = self.evaluate_text(function.defaults[-from_end], type_, where)
            else:
                value = self.give_up()
            locals_[at] = value
        return locals_


_OVERLOAD = "overload"


def _is_output(parameter: Variable) -> bool:
    return not parameter.modifiers.isdisjoint(("out", "inout", "vertices", "primitives", "indices"))
