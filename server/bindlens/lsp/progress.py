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


class ProgressBar:
    """It appears once the work has taken a while. Only one thread may use it."""

    def __init__(self, name: str) -> None:
        self.progress: Progress | None = None  # set if the client can show it
        self.started, self._reported = math.inf, 0.0
        self._tokens = (f"{name}-{number}" for number in itertools.count())
        self._token = ""
        self._created: Future[Any] | None = None
        self._begun = False

    def show(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        self.started = min(self.started, now)
        is_due = now - self.started > LONG_WORK and now - self._reported > _REPORT_EVERY
        if self.progress and is_due:
            self._reported = now
            self._report(self.progress, task, 100 * done // max(total, 1))

    def end(self) -> None:
        if self.progress and self._begun:
            self.progress.end(self._token, types.WorkDoneProgressEnd())
            self._created = None
        self.started, self._begun = math.inf, False

    def _report(self, progress: Progress, task: str, percent: int) -> None:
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


class ProgressMonitor(Monitor):
    def __init__(self) -> None:
        self.bar = ProgressBar("bindlens")
        self._unwanted: Callable[[], bool] | None = None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.bar.started

    @contextmanager
    def watching(self, unwanted: Callable[[], bool]) -> Iterator[None]:
        """Within it, each step of a task raises `Cancelled` once `unwanted` returns true."""
        self._unwanted, self.bar.started = unwanted, time.monotonic()
        try:
            yield
        finally:
            self.bar.end()
            self._unwanted = None

    def step(self, task: str, done: int, total: int) -> None:
        if self._unwanted:
            if done < total and self._unwanted():
                raise Cancelled
            self.bar.show(task, done, total)
