"""Statements, run on abstract values: both arms of a branch, and loops until nothing changes."""

from abc import ABC
from collections.abc import Iterable
from functools import partial

from bindlens.caches import cached
from bindlens.expressions import tree
from bindlens.expressions.arithmetic import Number
from bindlens.program.builtins import BOOL
from bindlens.program.types import Array, Intrinsic, Type, innermost
from bindlens.program.usage import statements
from bindlens.program.usage.branches import any_of
from bindlens.program.usage.evaluator import RESULT, Evaluator, Exhausted
from bindlens.program.usage.state import State, carried, settled
from bindlens.program.usage.values import NOTHING, Value, convert

_PASSES = 12  # through one loop
_UNROLLED_STEPS = 150  # a loop with constant bounds is followed pass by pass while it is this cheap
_LOCALS_PER_STEP = 32  # joining this many takes about as long as one expression
_TRUE = Value(BOOL, number=True)


class Flow(Evaluator, ABC):
    def run(self, node: statements.Statement | None, state: State | None) -> State | None:
        """The state after a statement; None if control does not come out of it."""
        if state is None or node is None:
            return state
        self.state = state
        match node:
            case statements.Block():
                for statement in node.statements:
                    if (state := self.run(statement, state)) is None:
                        break
                return state
            case statements.Declare():
                self._declare(node)
            case statements.If():
                return self._if(node)
            case statements.Jump():
                return self._jump(node)
            case statements.Loop():
                return self._loop(node)
            case statements.Switch():
                return self._switch(node)
            case _:
                self.evaluate(node)
        return self.state

    def join_jumps(self, keyword: str, first_jump: int, state: State | None) -> State | None:
        """Join the jumps of one kind, from `first_jump` on, with the state that falls through."""
        jumps = self.frame.jumps
        arriving = [each for kind, each in jumps[first_jump:] if kind == keyword]
        jumps[first_jump:] = [jump for jump in jumps[first_jump:] if jump[0] != keyword]
        for earlier in reversed(arriving):
            state = self.joiner.join(earlier, state, earlier.guard)
        return state

    def _rejoin(self, state: State | None, before: State, first_jump: int) -> State | None:
        """Unless a jump left the statement, its conditions do not govern what follows."""
        if state and len(self.frame.jumps) == first_jump:
            state.resume(before)
        return state

    def _declare(self, node: statements.Declare) -> None:
        type_: Type | None = self.scope.type(node.local.type, self.frame.namespace)
        for length in reversed(node.lengths):
            number = self.evaluate(length).number if length else None
            type_ = type_ and Array(type_, None if number is None else int(number))
        if node.initializer:
            value = self.initialise(node.initializer, type_)
        else:
            value = Value(type_, undefined=not (type_ and isinstance(innermost(type_), Intrinsic)))
        self.state.locals[node.local.slot] = (
            self.give_up(value).derived(type_) if node.is_static else value
        )

    def _jump(self, node: statements.Jump) -> State | None:
        if node.keyword == "discard":
            self.keep()
            return self.state
        if node.value:
            value = self.initialise(node.value, self.frame.result)
            self.state.locals[RESULT] = value
        self.frame.jumps.append((node.keyword, self.state))
        return None

    def _if(self, node: statements.If) -> State | None:
        condition = convert(self.truth(node.condition), BOOL)
        before, first_jump = self.state, len(self.frame.jumps)
        if condition.number is not None:
            return self.run(node.then if condition.number else node.otherwise, before)
        self.steps -= (len(before.locals) + 4 * len(before.path)) // _LOCALS_PER_STEP
        then = self.run(node.then, self.branches.enter(before, condition, outcome=True))
        otherwise = self.run(node.otherwise, self.branches.enter(before, condition, outcome=False))
        return self._rejoin(self.joiner.join(then, otherwise, condition), before, first_jump)

    def _switch(self, node: statements.Switch) -> State | None:
        selector = self.evaluate(node.selector)
        labels = {case: self.evaluate(case.label) for case in node.cases if case.label}
        tests = {
            case: convert(self.operate("==", selector, label), BOOL)
            for case, label in labels.items()
        }
        before, first_jump = self.state, len(self.frame.jumps)
        matched = any_of([*tests.values()])
        state = None
        for case in node.cases:
            entered = self.branches.enter(before, tests.get(case, matched), outcome=case in tests)
            state = self.run(case.body, self.joiner.join(state, entered, matched))
        state = self.join_jumps("break", first_jump, state)
        if len(tests) == len(node.cases):  # there is no `default`
            skipped = self.branches.enter(before, matched, outcome=False)
            state = self.joiner.join(state, skipped, matched)
        return self._rejoin(state, before, first_jump)

    def _loop(self, node: statements.Loop) -> State | None:
        """Follow passes one by one while the test is constant, then one that stands for any."""
        before, first_jump, budget = self.state, len(self.frame.jumps), self.steps - _UNROLLED_STEPS
        head = self._test(node, before.under(), first=True) if node.tests_first else before.under()
        counters = _counters(self.scope.program.caches, node)
        while head and (tail := self._pass(node, head.under())):
            goes_on = self._goes_on(node, tail)
            if goes_on is None or (goes_on and self.steps < budget):
                head = self.joiner.widen(head, tail, counters)
                head.certain = tail.certain
                self._repeat(node, head)
                break
            head = self._test(node, tail, first=False)
        if (after := self.join_jumps("break", first_jump, None)) is None:
            return None
        # Dead values that feed each other in a cycle, or the test that ends it, may stay.
        self.keep(carried(before, after), after.guard, surely=False)
        path = after.path
        self._rejoin(after, before, first_jump)
        if node.condition and not counters.isdisjoint(_slots(node.condition.walk())):
            after.path = path  # every pass is accounted for, so the test is known to have failed
        return after

    def _repeat(self, node: statements.Loop, head: State) -> None:
        for _ in range(_PASSES):
            entered = self._test(node, head.under(), first=False)
            tail = entered and self._pass(node, entered)
            joined = self.joiner.join(head, tail, tail.guard if tail else NOTHING)
            if joined is None or settled(head, joined):
                return
            head = joined
        raise Exhausted

    def _goes_on(self, node: statements.Loop, state: State) -> Number | None:
        self.state = state.under()
        return self.evaluate(node.condition).number if node.condition else None

    def _test(self, node: statements.Loop, state: State, *, first: bool) -> State | None:
        """A loop that is entered once may be left, or go on, at any later test."""
        self.state = state
        condition = convert(self.truth(node.condition), BOOL) if node.condition else _TRUE
        enter = partial(self.branches.enter, self.state, condition, is_possible=not first)
        if left := enter(outcome=False):
            self.frame.jumps.append(("break", left))
        return enter(outcome=True)

    def _pass(self, node: statements.Loop, state: State) -> State | None:
        first_jump = len(self.frame.jumps)
        before = State({}, {}, state.guard, state.certain, state.path)
        after = self.join_jumps("continue", first_jump, self.run(node.body, state))
        return self.run(node.step, self._rejoin(after, before, first_jump))


@cached(256)
def _counters(loop: statements.Loop) -> set[int]:
    """The slots of the locals that a loop adds to, or subtracts from."""
    targets = []
    for node in loop.walk():
        match node:
            case tree.Assign("+" | "-", target):
                targets.append(target)
            case tree.Assign("", target, tree.Binary("+" | "-", left)) if left is target:
                targets.append(target)
    return _slots(targets)


def _slots(nodes: Iterable[tree.Node]) -> set[int]:
    return {node.slot for node in nodes if isinstance(node, tree.Local)}
