"""The language server: the only package that speaks LSP or counts UTF-16 units."""

import logging
import os
import sys

from bindlens import garbage


def serve() -> int:
    """Serve on stdin and stdout until the client leaves. Returns the exit code."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    with garbage.starting_server():
        from bindlens.lsp.handlers import create_server

        server = create_server()
    # The reader thread must get its turn quickly to pass on edits and cancellations.
    sys.setswitchinterval(0.0005)
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr  # a stray print must not corrupt the protocol
    return server.run(sys.stdin.buffer, output)
