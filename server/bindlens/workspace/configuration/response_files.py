"""Response files: `@flags.rsp` on a command line stands for the words in that file."""

from collections.abc import Callable, Iterator, Sequence

from bindlens.compilers.options import absolute
from bindlens.invocation import CommandError, FlagOrigin
from bindlens.source.files import Unreadable
from bindlens.source.text import Text
from bindlens.workspace.configuration.shell import split_command

Loader = Callable[[str], Text]  # raises Unreadable

_MOST_FILES = 64  # that one argument may draw on; it also ends a file that names itself


def expand(
    arguments: Sequence[str], directory: str, load: Loader
) -> tuple[tuple[str, ...], tuple[FlagOrigin, ...]]:
    """The arguments with each `@file` written out, and those files' lines. Raises CommandError."""
    expanded: list[str] = []
    lines: dict[tuple[str, int], list[str]] = {}
    for argument in arguments:
        if not argument.startswith("@"):
            expanded.append(argument)
            continue
        for word in words(argument, directory, load):
            expanded.append(word.flag)
            lines.setdefault((word.path, word.line), []).append(word.flag)
    origins = (FlagOrigin(" ".join(flags), *place) for place, flags in lines.items())
    return tuple(expanded), tuple(origins)


def words(argument: str, directory: str, load: Loader) -> list[FlagOrigin]:
    """Each word that one `@file` stands for. Files that it names start from the same directory."""
    found: list[FlagOrigin] = []
    pending, opened = [_words_in(argument, directory, load)], 1
    while pending:
        word = next(pending[-1], None)
        if word is None:
            pending.pop()
        elif not word.flag.startswith("@"):
            found.append(word)
        elif (opened := opened + 1) > _MOST_FILES:
            raise CommandError(f"`{argument}` names itself, or more than {_MOST_FILES} files")
        else:
            pending.append(_words_in(word.flag, directory, load))
    return found


def _words_in(argument: str, directory: str, load: Loader) -> Iterator[FlagOrigin]:
    try:
        text = load(absolute(argument[1:], directory))
    except Unreadable as error:
        raise CommandError(f"the response file `{argument[1:]}` {error.reason}") from None
    for number in range(text.line_count):
        line = text.line(number)
        if not line.lstrip().startswith("#"):
            yield from (FlagOrigin(word, text.path, number) for word in split_command(line))
