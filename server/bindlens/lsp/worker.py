"""The one thread that analyses. It takes messages in order, and does chores between them."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from pygls.exceptions import JsonRpcException

_Task = tuple[Callable[[], object], Future[Any]]
_AFTER_FAULT = 1.0  # seconds, so that a chore that keeps failing does not spin
_log = logging.getLogger(__name__)


class Later(NamedTuple):
    """A job returns this to wait without holding up the worker."""

    awaited: Future[Any]
    then: Callable[[Any], object]  # is given its result, as a new job


class Worker:
    """Stands in for the thread pool of pygls.

    Edits are only noted when their turn comes, and analysed as a chore or when a request needs
    them. So after a burst of edits, only the last version is analysed.
    """

    def __init__(self, on_fault: Callable[[Exception], None]) -> None:
        self._on_fault = on_fault
        self._jobs: SimpleQueue[_Task] = SimpleQueue()
        self._current: Future[Any] | None = None

    def start(self, chore: Callable[[], float]) -> None:
        """`chore` does one piece of work, and returns the seconds until it has the next."""
        threading.Thread(target=self._work, args=(chore,), name="analysis", daemon=True).start()

    def submit(self, job: Callable[..., object], /, *arguments: object) -> Future[Any]:
        # It is never marked as running, so that a request can be cancelled at any time.
        future: Future[Any] = Future()
        self._jobs.put((partial(job, *arguments), future))
        return future

    @property
    def has_jobs(self) -> bool:
        """Whether a message is waiting for its turn."""
        return not self._jobs.empty()

    @property
    def cancelled(self) -> bool:
        """Whether the client has withdrawn the request in hand."""
        return self._current is not None and self._current.cancelled()

    def _work(self, chore: Callable[[], float]) -> None:
        pause = 0.0
        while True:
            if task := self._next(pause):
                self._current, pause = task[1], 0.0
                self._answer(*task)
                self._current = None
            else:
                rest = self._guarded(chore)
                pause = _AFTER_FAULT if rest is None else rest

    def _next(self, within: float) -> _Task | None:
        try:
            return self._jobs.get(timeout=within)
        except Empty:
            return None

    def _answer(self, job: Callable[[], object], future: Future[Any]) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                if future.cancelled():
                    return
                if isinstance(result := self._guarded(job), Later):
                    self._set_aside(result, future)
                else:
                    future.set_result(result)
            except JsonRpcException as refusal:
                future.set_exception(refusal)

    def _set_aside(self, later: Later, future: Future[Any]) -> None:
        def go_on() -> object:
            return later.then(later.awaited.result())

        future.add_done_callback(lambda _: later.awaited.cancel())
        later.awaited.add_done_callback(lambda _: self._jobs.put((go_on, future)))

    def _guarded(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except JsonRpcException:
            raise
        except Exception as fault:
            _log.exception("Internal error")
            self._on_fault(fault)
            return None
