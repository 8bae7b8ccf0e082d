"""How long an analysis may keep the user waiting.

Following a large shader as dxc's optimiser would can take seconds. While the user types, that is
put off, and what depends on it is in doubt. Afterwards it is done in steps that can be abandoned.
"""

from collections.abc import Callable


class Pace:
    def __init__(self) -> None:
        self.is_hurried = False
        self.put_off: set[str] = set()  # the first file of each program whose answers are not final
        # Hears how much of a task is done, and of how much. It may raise an exception to end it.
        self.on_step: Callable[[str, int, int], None] = lambda task, done, total: None
