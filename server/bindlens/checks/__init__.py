"""Rules read layouts and word what is wrong. Each is one file in `rules/`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from bindlens.analysis import Analysis, Pipeline
from bindlens.checks import rules
from bindlens.checks.context import RuleContext, pipeline_stages
from bindlens.checks.device import Device
from bindlens.checks.hosts.compare import Comparison
from bindlens.checks.hosts.pair import Pair
from bindlens.checks.rule import (
    ON_ALTERNATIVES,
    ON_FACT,
    ON_HOST_PAIR,
    ON_LAYOUT,
    ON_STAGES,
    Detector,
    Rule,
    discover,
    page_url,
)
from bindlens.findings import Finding, Severity

__all__ = [
    "RULES",
    "STAGE_RULES",
    "Device",
    "Rule",
    "check",
    "check_alternatives",
    "check_host_pair",
    "check_pipeline",
    "page_url",
]

RULES: dict[str, Rule] = discover(rules)
STAGE_RULES = frozenset(rule for rule, _ in ON_STAGES)  # those that compare stages

_T = TypeVar("_T")
_ANY_DEVICE = Device()
_MOST = 1000  # of one rule. A quick fix may take a pass over the layout, so this keeps time linear.
_log = logging.getLogger(__name__)


def check(analysis: Analysis, device: Device = _ANY_DEVICE) -> list[Finding]:
    """All about one compile, and between its entry points if they plainly form one pipeline."""
    context = RuleContext(analysis, device)
    found = _run(ON_LAYOUT, context, context)
    for kind in context.facts:
        found += _run(ON_FACT.get(kind, ()), context, context)
    if stages := context.stages:
        found += _run(ON_STAGES, stages, context)
    return list(dict.fromkeys(found))


def check_pipeline(pipeline: Pipeline, device: Device = _ANY_DEVICE) -> list[Finding]:
    """What only shows between the stages. `check` covers each layout."""
    contexts = [RuleContext(one, device, paired=pipeline.guessed) for one in pipeline.stages]
    stages = pipeline_stages(contexts, pipeline.entries)
    return list(dict.fromkeys(_run(ON_STAGES, stages, contexts[0]))) if stages else []


def check_alternatives(analyses: Sequence[Analysis]) -> list[Finding]:
    """What only shows between the targets and variants of one shader."""
    if len(analyses) < 2:
        return []
    contexts: Sequence[RuleContext] = [RuleContext(one, _ANY_DEVICE) for one in analyses]
    return list(dict.fromkeys(_run(ON_ALTERNATIVES, contexts, contexts[0])))


def check_host_pair(analysis: Analysis, pair: Pair, comparison: Comparison) -> list[Finding]:
    """What only shows between a buffer and the host struct that fills it."""
    context = RuleContext(analysis, _ANY_DEVICE)
    return _run(ON_HOST_PAIR, (context, pair, comparison), context)


def _run(detectors: Iterable[Detector[_T]], argument: _T, context: RuleContext) -> list[Finding]:
    found: list[Finding] = []
    for rule, detect in detectors:
        try:
            for count, finding in enumerate(detect(argument)):
                if count == _MOST:
                    message = f"only the first {_MOST} findings of this rule are shown"
                    found.append(Finding(rule, Severity.INFO, finding.location, message))
                    break
                found.append(replace(finding, rule=rule))
        except Exception:
            _log.exception("the rule %s failed on %s", rule, context.top.path)
            message = f"the rule `{rule}` failed here, so its findings may be missing; see the log"
            found.append(Finding("internal-error", Severity.INFO, context.top, message))
    return found
