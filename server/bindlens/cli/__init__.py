"""The `bindlens` command. Each subcommand imports only what it needs, to start quickly."""

import sys
from collections.abc import Sequence
from importlib import import_module

from bindlens import garbage
from bindlens.cli.arguments import parse
from bindlens.cli.terminal import Failure, complain, use_utf8, write


def main(arguments: Sequence[str] | None = None) -> int:
    use_utf8()
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except Failure as failure:
        complain(str(failure))
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:  # Python would exit with status 1, which stands for a finding.
        import logging

        logging.getLogger("bindlens").exception("bindlens: internal error")
        return 2


def _run(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    write("")  # If the output is closed, this fails before any work is done.
    if options.command == "serve":
        from bindlens.lsp import serve

        return serve()
    garbage.tune_for_command()
    status: int = import_module(f"{__name__}.commands.{options.command}").run(options)
    return status
