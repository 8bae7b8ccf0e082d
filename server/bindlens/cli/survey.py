"""Does one job for many shaders, in several processes if that pays."""

import gc
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from bindlens.cli.terminal import Failure, progress
from bindlens.workspace import Workspace

if TYPE_CHECKING:
    from concurrent.futures import Executor

_WARM_UP_SECONDS = 0.3  # alone: the headers parsed meanwhile are shared with forked workers
_WORTH_SECONDS = 1.0  # of work left, for which workers are started
_MAX_WORKERS = 4  # each holds its own parsed headers, and all must fit in 300 MB
_CHUNK = 8


class Result(Protocol):
    @property
    def read(self) -> Collection[str]:
        """The files that the job read."""


_Task = TypeVar("_Task")
_Result = TypeVar("_Result", bound=Result)
_job: Callable[[Any], Any]  # in a worker


class Survey(Generic[_Task, _Result], ExitStack):
    """`job` is pickled for workers that cannot be forked. Leaving the context ends them."""

    def __init__(self, title: str, job: Callable[[_Task], _Result]) -> None:
        super().__init__()
        self._title = title
        self._job = job
        self._pool: Executor | None = None

    def run(self, tasks: Sequence[_Task]) -> dict[_Task, _Result]:
        pending, results, start = deque(tasks), {}, time.monotonic()
        while pending and time.monotonic() - start < _WARM_UP_SECONDS:
            task = pending.popleft()
            results[task] = self._job(task)
        if pending:
            seconds_left = (time.monotonic() - start) / len(results) * len(pending)
            with progress(self._title, len(pending)) as advance:
                for task, result in zip(pending, self._map(pending, seconds_left), strict=True):
                    results[task] = result
                    advance()
        return results

    def _map(self, tasks: Collection[_Task], seconds: float) -> Iterator[_Result]:
        workers = min(_cores(), _MAX_WORKERS, len(tasks) // _CHUNK)
        if self._pool is None and (workers < 2 or seconds < _WORTH_SECONDS):
            yield from map(self._job, tasks)
            return
        from concurrent.futures import BrokenExecutor

        self._pool = self._pool or self._start(workers)
        try:
            yield from self._pool.map(_work, tasks, chunksize=_CHUNK)
        except BrokenExecutor:
            raise Failure("a worker process ended unexpectedly") from None

    def _start(self, workers: int) -> "Executor":
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        gc.freeze()  # or a collection would copy every shared page
        context = get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(workers, context, _adopt, (self._job,))
        self.callback(pool.shutdown, cancel_futures=True)
        return pool


def of_files(
    title: str, job: Callable[[str], _Result], paths: Sequence[str], workspace: Workspace
) -> dict[str, _Result]:
    """The shaders first; then only those headers and modules that none of them read."""
    included = dict.fromkeys(filter(workspace.looks_included, paths))
    survey: Survey[str, _Result] = Survey(title, job)
    with survey:
        results = survey.run([path for path in paths if path not in included])
        read = {path for result in results.values() for path in result.read}
        return results | survey.run([path for path in included if path not in read])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _adopt(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C


def _work(task: object) -> Any:
    return _job(task)
