"""Statements, run on abstract values: both arms of a branch, and loops until nothing changes."""

from abc import ABC

from bindlens.expressions import tree
from bindlens.expressions.arithmetic import Number
from bindlens.program.types import Array, Intrinsic, Type, innermost
from bindlens.program.usage import statements
from bindlens.program.usage.bounds import compared
from bindlens.program.usage.evaluator import RESULT, Evaluator, Exhausted
from bindlens.program.usage.state import State, carried, settled
from bindlens.program.usage.values import BOOL, NOTHING, Value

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

    def land(self, keyword: str, mark: int, state: State | None) -> State | None:
        """Join the jumps of one kind since `mark` with the state that falls through."""
        jumps = self.frame.jumps
        arriving = [each for kind, each in jumps[mark:] if kind == keyword]
        jumps[mark:] = [jump for jump in jumps[mark:] if jump[0] != keyword]
        for earlier in reversed(arriving):
            state = self.joiner.join(earlier, state, earlier.guard)
        return state

    def _rejoin(self, state: State | None, before: State, mark: int) -> State | None:
        """Unless a jump left the statement, its conditions do not govern what follows."""
        if state and len(self.frame.jumps) == mark:
            state.guard, state.certain = before.guard, before.certain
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
            self.give_up(value).like(type_) if node.lasting else value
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
        test, arms = node.condition, {True: node.then, False: node.otherwise}
        if (
            isinstance(test, tree.Unary)
            and test.operator == "!"
            and "operator!" not in self.operators
        ):
            test, arms = test.operand, {False: node.then, True: node.otherwise}
        condition = self.evaluate(test)
        before, mark = self.state, len(self.frame.jumps)
        if condition.number is not None:
            return self.run(arms[bool(condition.number)], before)
        self.steps -= len(before.locals) // _LOCALS_PER_STEP
        then, otherwise = (
            self.run(arm, before.branch(condition, outcome=outcome))
            for outcome, arm in arms.items()
        )
        return self._rejoin(self.joiner.join(then, otherwise, condition), before, mark)

    def _switch(self, node: statements.Switch) -> State | None:
        selector = self.evaluate(node.selector)
        labels = [case.label and self.evaluate(case.label).number for case in node.cases]
        before, mark = self.state, len(self.frame.jumps)
        defaults = [at for at, case in enumerate(node.cases) if case.label is None]
        entries, certain = [*range(len(labels))], bool(selector.sure)
        skippable = not defaults
        if selector.number is not None and labels.count(None) == len(defaults):
            entries = [
                at for at, label in enumerate(labels) if label == selector.number
            ] or defaults
            certain, skippable = True, not entries
        state = None
        for at, case in enumerate(node.cases):
            if at in entries:
                entered = before.under(selector, certain=certain)
                if selector.sure and isinstance(number := labels[at], int):
                    entered.assume(compared(selector.mark, "==", number).if_true)
                state = self.joiner.join(state, entered, selector)
            state = self.run(case.body, state)
        state = self.land("break", mark, state)
        if skippable:
            state = self.joiner.join(state, before.under(selector, certain=certain), selector)
        return self._rejoin(state, before, mark)

    def _loop(self, node: statements.Loop) -> State | None:
        """The first passes keep their numbers; then one stands for all the others."""
        before, mark, budget = self.state, len(self.frame.jumps), self.steps - _UNROLLED_STEPS
        entry = before.under(NOTHING, certain=True)
        head = self._test(node, entry, first=True) if node.tests_first else entry
        while head and (tail := self._pass(node, head.under(NOTHING, certain=True))):
            goes_on = self._goes_on(node, tail)
            if goes_on is None or (goes_on and self.steps < budget):
                head = self.joiner.widen(head, tail)
                head.certain = tail.certain
                self._repeat(node, head)
                break
            head = self._test(node, tail, first=False)
        if after := self.land("break", mark, None):
            # Dead values that feed each other in a cycle, or the test that ends it, may stay.
            self.keep(carried(before, after), after.guard, surely=False)
        return self._rejoin(after, before, mark)

    def _repeat(self, node: statements.Loop, head: State) -> None:
        for _ in range(_PASSES):
            entered = self._test(node, head.under(NOTHING, certain=True), first=False)
            tail = entered and self._pass(node, entered)
            joined = self.joiner.join(head, tail, tail.guard if tail else NOTHING)
            if joined is None or settled(head, joined):
                return
            head = joined
        raise Exhausted

    def _goes_on(self, node: statements.Loop, state: State) -> Number | None:
        self.state = state.under(NOTHING, certain=True)
        return self.evaluate(node.condition).number if node.condition else None

    def _test(self, node: statements.Loop, state: State, *, first: bool) -> State | None:
        self.state = state
        condition = self.evaluate(node.condition) if node.condition else _TRUE
        certain = not first or bool(condition.sure) or condition.number is not None
        if not condition.number:
            self.frame.jumps.append(("break", self.state.under(condition, certain=certain)))
        return None if condition.number == 0 else self.state.under(condition, certain=certain)

    def _pass(self, node: statements.Loop, state: State) -> State | None:
        mark = len(self.frame.jumps)
        before = State({}, {}, state.guard, state.certain)
        after = self.land("continue", mark, self.run(node.body, state))
        return self.run(node.step, self._rejoin(after, before, mark))
