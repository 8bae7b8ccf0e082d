"""`bindlens explain`."""

from argparse import Namespace

from bindlens import checks
from bindlens.cli.terminal import Failure, Styled, show, table, wants_colour
from bindlens.workspace.configuration.toml_tables import suggestion


def run(options: Namespace) -> int:
    if options.rule is None:
        rows = [(Styled(name, "bold"), rule.summary) for name, rule in sorted(checks.RULES.items())]
        show(table(rows, indent=""))
    elif options.rule not in checks.RULES:
        hint = suggestion(options.rule, checks.RULES) or "; `bindlens explain` lists them"
        raise Failure(f"`{options.rule}` is not a rule{hint}")
    elif wants_colour():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(checks.RULES[options.rule].page, code_theme="ansi_dark"))
    else:
        print(checks.RULES[options.rule].page.rstrip())
    return 0
