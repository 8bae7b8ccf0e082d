"""The language server: the only package that speaks LSP or counts UTF-16 units."""

import gc
import logging
import os
import sys

from bindlens.lsp.lean_import import load_converter


def serve() -> int:
    """Serve on stdin and stdout until the client leaves. Gives the exit code."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    gc.disable()
    converter = load_converter()
    from bindlens.lsp.handlers import create_server  # not before: it imports lsprotocol

    server = create_server(converter)
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
    # The reader thread must get its turn quickly to pass on edits and cancellations.
    sys.setswitchinterval(0.0005)
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr  # a stray print must not corrupt the protocol
    return server.run(sys.stdin.buffer, output)


# Reference counting frees most of a layout, and the session collects the rest when it is idle.
# So this is only for a client that never pauses.
_YOUNG_OBJECTS = 150_000
