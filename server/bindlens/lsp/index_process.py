"""The process that keeps the project's index, so that no keystroke ever waits for it.

It has a workspace of its own, and is told with each question what the editor's one was told.
Messages are pickles on its standard streams. It ends when its input does, and never loads pygls.
"""

import logging
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple

from bindlens import garbage
from bindlens.workspace import Cancelled, Monitor, Workspace
from bindlens.workspace.index import Index, Progress, Steps, TooManyShaders
from bindlens.workspace.model import Inputs

_LOOK_EVERY = 5.0  # seconds between looks at the disk, when nothing is asked
_log = logging.getLogger(__name__)


class Question(NamedTuple):
    number: int
    inputs: Inputs
    function: Callable[..., Steps[object]]  # takes the `Index`, and then the arguments
    arguments: tuple[Any, ...]


class Withdrawal(NamedTuple):
    number: int


class Answer(NamedTuple):
    number: int
    value: object
    refusal: str | None = None


# Bare `Inputs` ask for the whole project to be indexed whenever there is no question.
Request = Question | Withdrawal | Inputs
Reply = Answer | Progress | None  # None: there is nothing left to do


class _Keeper(Monitor):
    def __init__(self, requests: SimpleQueue[Request], send: Callable[[Reply], None]) -> None:
        self._requests, self._send = requests, send
        self._workspace = Workspace(monitor=self)
        self._index = Index(self._workspace)
        self._questions: deque[tuple[Question, Steps[object]]] = deque()  # They take turns.
        self._latest: Inputs | None = None
        self._background: Steps[object] | None = None

    def step(self, task: str, done: int, total: int) -> None:
        """Work that nobody asked for gives way at once, even in the middle of a shader."""
        if done < total and not self._questions and not self._requests.empty():
            raise Cancelled

    def run(self) -> None:
        while True:
            is_busy = self._questions or self._background
            try:
                self._take(self._requests.get(timeout=0 if is_busy else _LOOK_EVERY))
            except Empty:
                if self._questions:
                    self._answer()
                elif self._latest:
                    self._catch_up(self._latest)
                if not (self._questions or self._background):
                    self._send(None)

    def _take(self, request: Request) -> None:
        if isinstance(request, Question):
            self._questions.appendleft((request, self._fresh(request.function, *request.arguments)))
        elif isinstance(request, Withdrawal):
            self._questions = deque(q for q in self._questions if q[0].number != request.number)
        else:
            self._latest = request
        self._background = self._latest and self._fresh(Index.everything)

    def _fresh(self, function: Callable[..., Steps[object]], *arguments: object) -> Steps[object]:
        self._workspace.poll()
        return (yield from function(self._index, *arguments))

    def _answer(self) -> None:
        question, steps = self._questions[0]
        try:
            self._workspace.adopt(question.inputs)
            self._send(next(steps))
            self._questions.rotate(-1)
            return
        except StopIteration as stop:
            answer = Answer(question.number, stop.value)
        except TooManyShaders as refusal:
            answer = Answer(question.number, None, str(refusal))
        except Exception as fault:
            _log.exception("Internal error")
            answer = Answer(question.number, None, f"internal error ({fault!r}); see the log")
        self._questions.popleft()
        self._send(answer)

    def _catch_up(self, inputs: Inputs) -> None:
        steps, self._background = self._background or self._fresh(Index.everything), None
        try:
            with suppress(StopIteration, Cancelled):
                self._workspace.adopt(inputs)
                self._send(next(steps))
                self._background = steps
        except Exception as fault:
            self._latest = None  # It would fail again until something changes.
            if not isinstance(fault, TooManyShaders):
                _log.exception("Internal error")


def _listen(source: BinaryIO, requests: SimpleQueue[Request]) -> None:
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    garbage.tune_for_command()
    requests, sink = SimpleQueue[Request](), sys.stdout.buffer
    sys.stdout = sys.stderr  # A stray print must not corrupt the messages.

    def send(reply: Reply) -> None:
        pickle.dump(reply, sink)
        sink.flush()

    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    with suppress(OSError, KeyboardInterrupt):
        _Keeper(requests, send).run()
    os._exit(0)
