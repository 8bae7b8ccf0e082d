"""Does one job for many shaders, in several processes if that pays."""

import gc
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from bindlens.cli.terminal import Failure, progress
from bindlens.workspace import Workspace

_WARM_UP_SECONDS = 0.3  # alone: the headers parsed meanwhile are shared with forked workers
_WORTH_SECONDS = 1.0  # of work left, for which workers are started
_CHUNK = 4
# A worker's caches grow with the files that it goes through, so after this many it is replaced.
# Together, these two keep a whole engine within 300 MB.
_FILES_A_WORKER = 600
_MAX_WORKERS = 3


class Result(Protocol):
    @property
    def read(self) -> Collection[str]:
        """The files that the job read."""


_Task = TypeVar("_Task")
_Result = TypeVar("_Result", bound=Result)
_job: Callable[[Any], Any]  # in a worker


def of_files(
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
    workers = min(_cores(), _MAX_WORKERS, len(pending) // _CHUNK)
    pays = workers > 1 and seconds_left > _WORTH_SECONDS
    with progress(title, len(pending)) as advance:
        while pending:
            for task, result in _shift(job, pending, workers) if pays else _alone(job, pending):
                results[task] = result
                advance()
    return results


def _alone(
    job: Callable[[_Task], _Result], pending: deque[_Task]
) -> Iterator[tuple[_Task, _Result]]:
    while pending:
        task = pending.popleft()
        yield task, job(task)


def _shift(
    job: Callable[[_Task], _Result], pending: deque[_Task], workers: int
) -> Iterator[tuple[_Task, _Result]]:
    """New workers take from `pending` until they have been through their share of files."""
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
                files_left -= len(result.read) + 1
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
