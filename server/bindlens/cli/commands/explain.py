"""`bindlens explain`."""

from argparse import Namespace

from bindlens import checks
from bindlens.cli.terminal import Failure, Styled, show, show_rich, table, wants_colour, write
from bindlens.workspace.configuration.mistakes import suggestion


def run(options: Namespace) -> int:
    if options.rule is None:
        rows = [(Styled(name, "bold"), rule.summary) for name, rule in sorted(checks.RULES.items())]
        show(table(rows, indent=""))
    elif options.rule not in checks.RULES:
        hint = suggestion(options.rule, checks.RULES) or "; `bindlens explain` lists them"
        raise Failure(f"`{options.rule}` is not a rule{hint}")
    elif wants_colour():
        from rich.markdown import Markdown

        show_rich(Markdown(checks.RULES[options.rule].page, code_theme="ansi_dark"))
    else:
        write(checks.RULES[options.rule].page.rstrip() + "\n")
    return 0
