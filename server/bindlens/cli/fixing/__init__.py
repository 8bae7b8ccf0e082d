"""`check --fix` and `check --diff`. A fix that calls itself safe is tried before it is believed."""

from bindlens.cli.fixing.fixer import Fixer
from bindlens.cli.fixing.patch import print_patch
from bindlens.cli.fixing.saving import save

__all__ = ["Fixer", "print_patch", "save"]
