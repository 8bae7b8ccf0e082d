"""The server's end of the index process. Nothing here waits for that process."""

import itertools
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, Concatenate, ParamSpec, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bindlens.lsp.index_process import Answer, Question, Request, Withdrawal
from bindlens.lsp.progress import ProgressBar
from bindlens.workspace.index import Index, Progress, Steps
from bindlens.workspace.model import Inputs

# Without `-P`, a file in the project that is named like a module of ours would be run.
_COMMAND = (sys.executable, "-P", "-c", "import bindlens.lsp.index_process as it; it.main()")
_T = TypeVar("_T")
_Arguments = ParamSpec("_Arguments")


class Indexer:
    """The process is started when it is first needed, and again if it has ended."""

    def __init__(self) -> None:
        self.bar = ProgressBar("bindlens-index")
        self._numbers = itertools.count()
        self._process: _Process | None = None

    def keep_current(self, inputs: Inputs) -> None:
        self._running().send(inputs)

    def ask(
        self,
        inputs: Inputs,
        function: Callable[Concatenate[Index, _Arguments], Steps[_T]],
        /,
        *arguments: _Arguments.args,
        **_: _Arguments.kwargs,
    ) -> Future[_T]:
        """Call a function in the process. Ending the future early withdraws the question."""
        return self._running().ask(Question(next(self._numbers), inputs, function, arguments))

    def _running(self) -> "_Process":
        if self._process is None or self._process.has_ended:
            self._process = _Process(self.bar)
        return self._process


class _Process:
    def __init__(self, bar: ProgressBar) -> None:
        self.has_ended = False
        self._bar = bar
        self._requests = SimpleQueue[Request | None]()
        self._waiting: dict[int, Future[Any]] = {}
        threading.Thread(target=self._run, name="index", daemon=True).start()

    def send(self, request: Request) -> None:
        self._requests.put(request)

    def ask(self, question: Question) -> Future[Any]:
        def withdraw(_: object) -> None:
            if self._waiting.pop(question.number, None):
                self.send(Withdrawal(question.number))

        future = self._waiting[question.number] = Future[Any]()
        self.send(question)
        future.add_done_callback(withdraw)
        if self.has_ended:
            self._give_up()
        return future

    def _run(self) -> None:
        hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        pipe = subprocess.PIPE
        with (
            suppress(OSError, EOFError, pickle.UnpicklingError),
            subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, creationflags=hidden) as process,
        ):
            assert process.stdin and process.stdout
            threading.Thread(target=self._write, args=(process.stdin,), daemon=True).start()
            while True:
                self._hear(pickle.load(process.stdout))
        self.has_ended = True
        self._requests.put(None)
        self._bar.end()
        self._give_up()

    def _write(self, sink: IO[bytes]) -> None:
        with suppress(OSError, ValueError):
            while request := self._requests.get():
                pickle.dump(request, sink)
                sink.flush()

    def _hear(self, reply: object) -> None:
        if isinstance(reply, Answer):
            self._settle(reply)
        elif isinstance(reply, Progress):
            self._bar.show(f"Indexing {reply.done} of {reply.total} shaders", *reply)
        else:
            self._bar.end()

    def _give_up(self) -> None:
        for number in list(self._waiting):
            self._settle(Answer(number, None, "the process that indexes the project has ended"))

    def _settle(self, answer: Answer) -> None:
        if future := self._waiting.pop(answer.number, None):
            with suppress(InvalidStateError):  # It was withdrawn meanwhile.
                if answer.refusal is None:
                    future.set_result(answer.value)
                else:
                    failed = types.LSPErrorCodes.RequestFailed
                    future.set_exception(JsonRpcException(f"bindlens: {answer.refusal}", failed))
