"""Rules read layouts and word what is wrong. Each is one file in `rules/`."""

from collections.abc import Sequence
from dataclasses import dataclass

from bindlens.checks.device import Device
from bindlens.findings import Finding
from bindlens.layout.model import Layout, Pipeline

__all__ = ["RULES", "Device", "Rule", "check", "check_alternatives", "check_pipeline", "page_url"]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    summary: str
    page: str


RULES: dict[str, Rule] = {}
_ANY_DEVICE = Device()


def check(layout: Layout, device: Device = _ANY_DEVICE) -> list[Finding]:
    return []


def check_pipeline(pipeline: Pipeline, device: Device = _ANY_DEVICE) -> list[Finding]:
    return []


def check_alternatives(layouts: Sequence[Layout]) -> list[Finding]:
    return []


def page_url(rule: str) -> str:
    return ""
