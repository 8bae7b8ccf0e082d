"""Shows long work to the user, and abandons work that nobody waits for."""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from pygls.progress import Progress

from bindlens.workspace import Cancelled, Monitor

LONG_WORK = 0.3  # seconds; shorter work is not worth a progress bar
_REPORT_EVERY = 0.1


class ProgressMonitor(Monitor):
    def __init__(self) -> None:
        self.progress: Progress | None = None  # set if the client can show it
        self._tokens = (f"bindlens-{number}" for number in itertools.count())
        self._unwanted: Callable[[], bool] = bool
        self._started, self._reported = math.inf, 0.0
        self._token = ""
        self._created: Future[Any] | None = None
        self._begun = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @contextmanager
    def watching(self, unwanted: Callable[[], bool]) -> Iterator[None]:
        """Within it, each step of a task raises `Cancelled` once `unwanted` returns true."""
        self._unwanted, self._started = unwanted, time.monotonic()
        try:
            yield
        finally:
            if self.progress and self._begun:
                self.progress.end(self._token, types.WorkDoneProgressEnd())
                self._created = None
            self._unwanted, self._started, self._begun = bool, math.inf, False

    def step(self, task: str, done: int, total: int) -> None:
        if done < total and self._unwanted():
            raise Cancelled
        now = time.monotonic()
        if self.progress and self.elapsed > LONG_WORK and now - self._reported > _REPORT_EVERY:
            self._reported = now
            self._show(self.progress, task, 100 * done // max(total, 1))

    def _show(self, progress: Progress, task: str, percent: int) -> None:
        if self._created is None:
            self._token = next(self._tokens)
            self._created = progress.create(self._token)
        elif self._begun:
            report = types.WorkDoneProgressReport(message=task, percentage=percent)
            progress.report(self._token, report)
        elif self._created.done() and not (self._created.cancelled() or self._created.exception()):
            self._begun = True
            begin = types.WorkDoneProgressBegin("bindlens", message=task, percentage=percent)
            progress.begin(self._token, begin)
