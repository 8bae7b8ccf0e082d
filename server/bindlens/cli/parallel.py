"""Runs one job on many shaders, in several processes if that saves time."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from bindlens import garbage
from bindlens.cli.terminal import Failure, progress
from bindlens.workspace import Workspace

# The parent works alone at first, so that forked workers inherit the headers that it has parsed.
_WARM_UP_SECONDS = 0.3
_WARM_UP_TASKS = 4  # They come from all over the list, so that they are typical.
_WORTH_SECONDS = 1.0  # Workers are started only if more work than this is left.
_CHUNK = 4  # Tasks that a worker is given at a time.
# A worker's caches grow with the files that it reads, so it is replaced after this many.
_FILES_PER_WORKER = 600
# These were measured on real engines, to keep `check` within 300 MB with the parent included.
_MEGABYTES = 280
_IDLE_WORKER_MEGABYTES = 24
_MEGABYTES_PER_SOURCE_MEGABYTE = 80
_WORKERS_ALWAYS_ALLOWED = 3


class Result(Protocol):
    @property
    def read(self) -> Collection[str]:
        """The files that the job read."""


_Task = TypeVar("_Task")
_Result = TypeVar("_Result", bound=Result)
_job: Callable[[Any], Any]  # Set only in a worker process.


def run_on_files(
    title: str, job: Callable[[str], _Result], paths: Sequence[str], workspace: Workspace
) -> dict[str, _Result]:
    """Run the job on the shaders, and then on the headers and modules that none of them read."""
    included = dict.fromkeys(filter(workspace.looks_included, paths))
    results = run(title, job, [path for path in paths if path not in included])
    read = {path for result in results.values() for path in result.read}
    return results | run(title, job, [path for path in included if path not in read])


def run(
    title: str, job: Callable[[_Task], _Result], tasks: Sequence[_Task]
) -> dict[_Task, _Result]:
    """The job's result for each task, in order. Where there is no fork, `job` is pickled."""
    samples = tasks[:: max(len(tasks) // _WARM_UP_TASKS, 1)]
    pending, start = deque(dict.fromkeys((*samples, *tasks))), time.monotonic()
    results: dict[_Task, _Result] = {}
    for task, result in _in_this_process(job, pending):
        results[task] = result
        if len(results) >= _WARM_UP_TASKS and time.monotonic() - start > _WARM_UP_SECONDS:
            break
    if not pending:
        return {task: results[task] for task in tasks}
    seconds_left = (time.monotonic() - start) / len(results) * len(pending)
    cores = min(_cores(), len(pending) // _CHUNK) if seconds_left > _WORTH_SECONDS else 1
    budget = _MemoryBudget(cores)
    for result in results.values():
        budget.allow_for(result)
    with progress(title, len(pending)) as advance:
        while pending:
            alone = budget.workers <= 1
            done = _in_this_process(job, pending) if alone else _in_workers(job, pending, budget)
            for task, result in done:
                results[task] = result
                advance()
    return {task: results[task] for task in tasks}


class _MemoryBudget:
    """How many workers fit in memory if each gets a shader as large as the largest so far."""

    def __init__(self, cores: int) -> None:
        parent = garbage.megabytes()
        self._room = _MEGABYTES - parent
        # A worker grows about as much as the parent has, which is much if it has read host code.
        each = parent
        if _start_method() != "fork":  # It inherits nothing.
            each += max(parent - _IDLE_WORKER_MEGABYTES, 0)
        self.workers = min(cores, int(self._room / each))
        self._sizes: dict[str, int] = {}

    def allow_for(self, result: Result) -> None:
        source_megabytes = sum(map(self._size, result.read)) / 1e6
        each = _IDLE_WORKER_MEGABYTES + _MEGABYTES_PER_SOURCE_MEGABYTE * source_megabytes
        fitting = max(_WORKERS_ALWAYS_ALLOWED, int(self._room / each))
        self.workers = min(self.workers, fitting)

    def _size(self, path: str) -> int:
        if path not in self._sizes:
            self._sizes[path] = os.path.getsize(path) if os.path.isfile(path) else 0
        return self._sizes[path]


def _in_this_process(
    job: Callable[[_Task], _Result], pending: deque[_Task]
) -> Iterator[tuple[_Task, _Result]]:
    while pending:
        task = pending.popleft()
        yield task, job(task)


def _in_workers(
    job: Callable[[_Task], _Result], pending: deque[_Task], budget: _MemoryBudget
) -> Iterator[tuple[_Task, _Result]]:
    """Start workers, and give them tasks until they are due for replacement or no longer fit."""
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    garbage.prepare_to_fork()
    workers = budget.workers
    pool = ProcessPoolExecutor(workers, get_context(_start_method()), _start_worker, (job,))
    running: deque[Future[list[tuple[_Task, _Result]]]] = deque()
    files_left = workers * _FILES_PER_WORKER
    try:
        while running or (pending and files_left > 0):
            while pending and files_left > 0 and len(running) < 2 * workers:
                chunk = [pending.popleft() for _ in range(min(_CHUNK, len(pending)))]
                running.append(pool.submit(_work, chunk))
            for task, result in running.popleft().result():
                budget.allow_for(result)
                files_left = files_left - len(result.read) - 1 if workers <= budget.workers else 0
                yield task, result
    except BrokenExecutor:
        raise Failure("a worker process ended unexpectedly") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _start_method() -> str:
    return "fork" if sys.platform == "linux" else "spawn"


def _start_worker(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl+C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would keep its output open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(tasks: list[Any]) -> list[tuple[Any, Any]]:
    return [(task, _job(task)) for task in tasks]
