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
    while pending and not (results and time.monotonic() - start > _WARM_UP_SECONDS):
        task = pending.popleft()
        results[task] = job(task)
    if not pending:
        return results
    seconds_left = (time.monotonic() - start) / len(results) * len(pending)
    workers = min(_cores(), _MAX_WORKERS, len(pending) // _CHUNK)
    pays = workers > 1 and seconds_left > _WORTH_SECONDS
    with progress(title, len(pending)) as advance:
        while pending:
            count = workers * _share(results.values()) if pays else len(pending)
            wave = [pending.popleft() for _ in range(min(count, len(pending)))]
            answers = _in_workers(job, wave, workers) if pays else map(job, wave)
            for task, answer in zip(wave, answers, strict=True):
                results[task] = answer
                advance()
    return results


def _share(so_far: Collection[Result]) -> int:
    """How many tasks one worker may do."""
    files = sum(len(result.read) for result in so_far)
    return max(_CHUNK, _FILES_A_WORKER * len(so_far) // max(files, 1))


def _in_workers(
    job: Callable[[_Task], _Result], tasks: Sequence[_Task], workers: int
) -> Iterator[_Result]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    gc.freeze()  # or a collection would copy every shared page
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _adopt, (job,))
    try:
        yield from pool.map(_work, tasks, chunksize=_CHUNK)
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


def _work(task: object) -> Any:
    return _job(task)
