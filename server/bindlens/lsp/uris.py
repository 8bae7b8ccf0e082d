"""Between the protocol's URIs and our paths.

A document that is not a file on this system has its URI as its path. The conversions of pygls are
not used, since they lose the bytes of a name that is not UTF-8.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from bindlens.source.store import as_stored

_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


def path_of(uri: str) -> str:
    """The one path of the file, however the URI spells its drive, its case and its escapes."""
    try:
        parts = urlsplit(uri)
        path = os.fsdecode(unquote_to_bytes(parts.path))
        host = os.fsdecode(unquote_to_bytes(parts.netloc))
    except ValueError:
        return uri
    is_local = host in ("", "localhost")
    path = _SLASH_BEFORE_DRIVE.sub("", path) if is_local else f"//{host}{path}"
    is_file = parts.scheme == "file" and Path(path).is_absolute()
    return as_stored(os.path.normpath(path)) if is_file else uri


def uri_of(path: str) -> str:
    return Path(path).as_uri() if Path(path).is_absolute() else path
