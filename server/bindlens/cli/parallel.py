"""Does one job for many shaders, in several processes if that pays."""

import gc
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import Any, Protocol, TypeVar

from bindlens.cli.terminal import Failure, progress
from bindlens.workspace import Workspace

_WARM_UP_SECONDS = 0.3  # alone: the headers parsed meanwhile are shared with forked workers
_WORTH_SECONDS = 1.0  # of work left, for which workers are started
_CHUNK = 4
# A worker's caches grow with the files that it goes through, so after this many it is replaced.
_FILES_A_WORKER = 600
# Measured on real engines, to keep `check` within 300 MB, this process included.
_WORKERS_MEGABYTES = 240
_WORKER_MEGABYTES = 24  # and for each megabyte that its largest shader reads:
_MEGABYTES_PER_SOURCE = 80
_ALWAYS_FIT = 3


class Result(Protocol):
    @property
    def read(self) -> Collection[str]:
        """The files that the job read."""


_Task = TypeVar("_Task")
_Result = TypeVar("_Result", bound=Result)
_job: Callable[[Any], Any]  # in a worker


def run_on_files(
    title: str, job: Callable[[str], _Result], paths: Sequence[str], workspace: Workspace
) -> dict[str, _Result]:
    """The shaders first; then only those headers and modules that none of them read."""
    included = dict.fromkeys(filter(workspace.looks_included, paths))
    results = run(title, job, [path for path in paths if path not in included])
    read = {path for result in results.values() for path in result.read}
    return results | run(title, job, [path for path in included if path not in read])


def run(
    title: str, job: Callable[[_Task], _Result], tasks: Sequence[_Task]
) -> dict[_Task, _Result]:
    """`job` is pickled for workers that cannot be forked."""
    pending, results, start = deque(tasks), dict[_Task, _Result](), time.monotonic()
    for task, result in _alone(job, pending):
        results[task] = result
        if time.monotonic() - start > _WARM_UP_SECONDS:
            break
    if not pending:
        return results
    seconds_left = (time.monotonic() - start) / len(results) * len(pending)
    cores = min(_cores(), len(pending) // _CHUNK) if seconds_left > _WORTH_SECONDS else 1
    with progress(title, len(pending)) as advance:
        while pending:
            workers = min(cores, *map(_room, results.values()))
            done = _shift(job, pending, workers) if workers > 1 else _alone(job, pending)
            for task, result in done:
                results[task] = result
                advance()
    return results


def _room(result: Result) -> int:
    """How many workers fit in memory, if all have shaders as large as this one."""
    each = _WORKER_MEGABYTES + _MEGABYTES_PER_SOURCE * sum(map(_megabytes, result.read))
    return max(_ALWAYS_FIT, int(_WORKERS_MEGABYTES / each))


@cache
def _megabytes(path: str) -> float:
    return os.path.getsize(path) / 1e6 if os.path.isfile(path) else 0


def _alone(
    job: Callable[[_Task], _Result], pending: deque[_Task]
) -> Iterator[tuple[_Task, _Result]]:
    while pending:
        task = pending.popleft()
        yield task, job(task)


def _shift(
    job: Callable[[_Task], _Result], pending: deque[_Task], workers: int
) -> Iterator[tuple[_Task, _Result]]:
    """New workers take from `pending` until they have had their share, or too large a shader."""
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    gc.freeze()  # or a collection would copy every shared page
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _adopt, (job,))
    running: deque[Future[list[tuple[_Task, _Result]]]] = deque()
    files_left = workers * _FILES_A_WORKER
    try:
        while running or (pending and files_left > 0):
            while pending and files_left > 0 and len(running) < 2 * workers:
                chunk = [pending.popleft() for _ in range(min(_CHUNK, len(pending)))]
                running.append(pool.submit(_work, chunk))
            for task, result in running.popleft().result():
                files_left = files_left - len(result.read) - 1 if workers <= _room(result) else 0
                yield task, result
    except BrokenExecutor:
        raise Failure("a worker process ended unexpectedly") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _adopt(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C


def _work(tasks: list[Any]) -> list[tuple[Any, Any]]:
    return [(task, _job(task)) for task in tasks]
