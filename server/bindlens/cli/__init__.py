"""The `bindlens` command."""

import argparse
import json
import logging
import os
import sys


def main() -> int:
    parser = argparse.ArgumentParser(prog="bindlens")
    commands = parser.add_subparsers(dest="command", required=True)
    layout = commands.add_parser("layout")
    layout.add_argument("--compile-commands", required=True)
    layout.add_argument("--format", choices=["json"])
    commands.add_parser("serve").add_argument("--stdio", action="store_true")
    options = parser.parse_args()
    if options.command == "serve":
        from bindlens.lsp import serve

        return serve() or 0
    return _layout(options.compile_commands)


def _layout(database: str) -> int:
    from bindlens import compilers
    from bindlens.cli.layout_json import layout_record
    from bindlens.program.front_end import FrontEnd
    from bindlens.source.files import Files

    try:
        from bindlens.checks import check
    except ImportError:
        logging.exception("no checks")
        check = lambda layout: []
    front_end = FrontEnd(Files())
    programs = []
    with open(database, encoding="utf-8-sig") as file:
        entries = json.load(file)
    for entry in entries:
        program = {"certain": False, "bindings": [], "offsets": [], "locations": []}
        program["diagnostics"] = []
        try:
            directory = os.path.abspath(entry["directory"])
            invocation = compilers.parse_command(entry["arguments"], directory)
            layout = compilers.lay_out(invocation, front_end)
            program |= layout_record(layout)
            program["diagnostics"] = [
                {"rule": f.rule, "severity": f.severity, "message": f.message}
                for f in check(layout)
            ]
        except Exception:
            program["certain"] = False
            logging.exception("%s", " ".join(entry["arguments"]))
        programs.append(program)
    sys.stdout.write(json.dumps({"version": 1, "programs": programs}))
    return 0
