"""How long an analysis may keep the user waiting.

Following a large shader as dxc's optimiser would can take seconds. While the user waits, that is
put off, and what depends on it is in doubt. Afterwards it is done in steps that can be abandoned.
"""

import sys
from collections.abc import Callable
from enum import IntEnum


class Patience(IntEnum):
    """The characters of code that may be followed at once. A thousand take about 5 ms."""

    TYPING = 4_000
    OPENING = 20_000
    ENDLESS = sys.maxsize


class Pace:
    def __init__(self) -> None:
        self.patience = Patience.ENDLESS
        self.put_off: set[str] = set()  # the first file of each program whose answers are not final
        # Hears how much of a task is done, and of how much. It may raise an exception to end it.
        self.on_step: Callable[[str, int, int], None] = lambda task, done, total: None
