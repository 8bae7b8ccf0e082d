"""WGSL's declarations, as the same records that the other languages give."""

from bindlens.syntax.sections import Grammar
from bindlens.syntax.wgsl import reader, repair

WGSL = Grammar("wgsl", reader.read, repair.statements, repair.repaired)
