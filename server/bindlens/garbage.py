"""All tuning of Python's garbage collector, with what each setting was measured to save.

An analysis makes millions of small objects, and reference counting frees nearly all of them. By
default the collector looks for cycles after every 700 new objects, and mostly finds none.

The figures are from Python 3.11, with one setting taken away at a time. Seconds are processor time
inside the collector, summed by `gc.callbacks`.
"""

import atexit
import gc
import mmap
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_BYTES_PER_BLOCK = 200  # for each of Python's small allocations, with a share of the large ones


def tune_for_command() -> None:
    """Prepare a process that goes through many files and then ends."""
    # Collect seldom, but then soon in full, since the programs of finished files are cycles.
    # Checking WickedEngine in one process spends 5 s in the collector instead of 12 s, and peaks
    # at 146 MB instead of 127 MB.
    gc.set_threshold(100_000, 1, 1)
    # Python collects on its way out, which takes 0.1 s of a 0.5 s check of one file.
    atexit.register(gc.freeze)


def megabytes() -> float:
    """What this process holds. Only Linux tells; elsewhere it is an estimate."""
    with suppress(OSError), open("/proc/self/statm", "rb") as pages:
        return int(pages.read().split()[1]) * mmap.PAGESIZE / 2**20
    return sys.getallocatedblocks() * _BYTES_PER_BLOCK / 2**20


class Allowance:
    """Bounds the memory of a run over many files, whose caches fill with what it has passed."""

    _BLOCKS = 600_000

    def __init__(self) -> None:
        self._starts: list[int] = []  # the blocks in use after each kind of forgetting

    def keep_within(self, forget: Callable[[], None], forget_more: Callable[[], None]) -> None:
        """Call `forget` whenever memory has grown too much since it was last called.

        `forget_more` drops what is dearer, and is called once that too has grown as much.
        """
        if not self._starts:
            self._starts = [sys.getallocatedblocks()] * 2
        for level, drop in enumerate((forget, forget_more)):
            if sys.getallocatedblocks() <= self._starts[level] + self._BLOCKS:
                break
            drop()
            gc.collect()
            self._starts[: level + 1] = [sys.getallocatedblocks()] * (level + 1)


def prepare_to_fork() -> None:
    """Keep workers from copying the pages that they share: a collection writes to every object.

    Checking Falcor with two workers peaks at 89 MB instead of 95 MB.
    """
    gc.freeze()


@contextmanager
def starting_server() -> Iterator[None]:
    """Surrounds the server's imports, and leaves the collector tuned for answering keystrokes."""
    gc.disable()  # This saves 0.13 s before the first answer.
    yield
    gc.freeze()  # Otherwise the next collection goes through every module, which takes 0.1 s.
    # This saves 1 to 1.5 ms of each keystroke. `collect_while_idle` keeps typing from
    # reaching the threshold.
    gc.set_threshold(150_000)
    gc.enable()


def collect_while_idle(*, in_full: bool) -> None:
    """Do the server's collecting now, so that it does not fall within a keystroke.

    Collecting the newest objects keeps their count below the threshold. Those that survive get
    another turn now and then, as Python would give them. Only a full collection frees the rest, but
    it takes as long as many keystrokes.
    """
    _, young_collections, _ = gc.get_count()
    gc.collect(2 if in_full else 1 if young_collections >= gc.get_threshold()[1] else 0)
