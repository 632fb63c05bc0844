"""Every rule that shmemtest reports, for the model, the lint, the reports and the manual.

To add one, define it in a section here and run `python tools/generate.py`.
"""

from dataclasses import replace

from shmemtest.core.rules import bringup, cores, hangs, hosts, lint, pipes, plans, ranks, values
from shmemtest.core.rules.rule import Rule, Sample, Section

__all__ = ["RULES", "SECTIONS", "SECTION_OF", "Rule", "Sample", "Section"]

SECTIONS: tuple[Section, ...] = tuple(
    section
    for module in (ranks, hosts, cores, pipes, hangs, values, plans, bringup, lint)
    for section in module.SECTIONS
)
SECTION_OF = {rule.name: section for section in SECTIONS for rule in section.rules}
RULES = {
    rule.name: rule if section.suppressible else replace(rule, suppressible=False)
    for section in SECTIONS
    for rule in section.rules
}
