"""Finding a host file's headers without its build's include paths."""

import re
from collections.abc import Iterable
from typing import Any

from bindlens.hosts.cpp.library import STAND_INS, UNREAD_HEADERS
from bindlens.hosts.nearby import Namesakes, refusal
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text

# The only include path. It comes first among the folders of an `#include <...>`.
ANYWHERE = "<project>"
_GLM = re.compile(r"(^|/)glm(/|\.hpp$)")
_STANDARD = re.compile(r"\w+|(assert|errno|float|limits|math|memory|signal|std\w+|string|time)\.h")


def stand_in(name: str) -> str:
    return f"<{name}>"


class Headers:
    """The project's files as the preprocessor sees them. Libraries are left out or stood in for."""

    def __init__(self, files: Files, sources: Iterable[str]) -> None:
        self._files = files
        self._namesakes = Namesakes(sources)
        self._stand_ins = {stand_in(n): Text(stand_in(n), text) for n, text in STAND_INS.items()}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._files, name)

    def read(self, path: str) -> Text:
        text = self._stand_ins.get(path) or self._files.read(path)
        if reason := refusal(text):
            raise Unreadable(path, reason, too_large=True)
        return text

    def find(self, name: str, folders: tuple[str, ...]) -> str | None:
        if (path := stand_in("glm" if _GLM.search(name) else name.lower())) in self._stand_ins:
            return path
        angled, near = folders[0] == ANYWHERE, [each for each in folders if each != ANYWHERE]
        if UNREAD_HEADERS.fullmatch(name) or (angled and _STANDARD.fullmatch(name)):
            return None
        return self._files.find(name, near) or self._namesakes.find(name, near[0])
