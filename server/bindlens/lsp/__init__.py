"""The language server: the only package that speaks LSP or counts UTF-16 units."""

import logging
import os
import sys

from bindlens import garbage
from bindlens.lsp.lean_import import load_converter


def serve() -> int:
    """Serve on stdin and stdout until the client leaves. Gives the exit code."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    with garbage.starting_server():
        converter = load_converter()
        from bindlens.lsp.handlers import create_server  # not before: it imports lsprotocol

        server = create_server(converter)
    # The reader thread must get its turn quickly to pass on edits and cancellations.
    sys.setswitchinterval(0.0005)
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr  # a stray print must not corrupt the protocol
    return server.run(sys.stdin.buffer, output)
