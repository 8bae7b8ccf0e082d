"""Matches files against the patterns of a build. Letter case is ignored, as on Windows."""

import os
from fnmatch import fnmatchcase


def matches(pattern: str, path: str) -> bool:
    """`*` and `?` stay within one name. With `**` in it, a pattern's stars may span folders."""
    pattern, path = (one.casefold().replace(os.sep, "/") for one in (pattern, path))
    if "*" not in pattern and "?" not in pattern:
        return pattern == path
    pattern = pattern.replace("[", "[[]")
    if "**" not in pattern:
        return pattern.count("/") == path.count("/") and fnmatchcase(path, pattern)
    # `**/` may stand for no folder at all.
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("/**/", "/"))


def is_exact(pattern: str) -> bool:
    """Whether it gives a file's whole name, though perhaps not its folder."""
    return not set("*?") & set(os.path.basename(pattern))


def is_open(pattern: str) -> bool:
    """Whether it says neither where the file is nor what it is called, beyond its extension."""
    return pattern.startswith("**") and not os.path.splitext(pattern)[0].strip("*/\\")
