"""The `bindlens` command. Each subcommand imports only what it needs, to start quickly."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bindlens.cli.arguments import parse
from bindlens.cli.terminal import Failure, complain


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    if options.command == "serve":
        from bindlens.lsp import serve

        return serve()
    gc.set_threshold(20_000, 2, 2)  # seldom, but then often in full: old programs are cycles
    atexit.register(gc.freeze)  # nor is it worth collecting on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a path's letters
    try:
        status: int = import_module(f"{__name__}.commands.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except Failure as failure:
        complain(str(failure))
        return 2
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:  # or Python's status, 1, would pass for a finding
        import logging

        logging.getLogger("bindlens").exception("bindlens: internal error")
        return 2
