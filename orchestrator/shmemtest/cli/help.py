"""A command's --help: its options in groups, then the names that --op and --inject take."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand

from shmemtest.api.axes import fault_forms, operator_names
from shmemtest.core.errors import nearest
from shmemtest.core.settings import GROUPS

_FIRST = ("Arguments", "Options")


def _place(group: str) -> int:
    """A command's own groups come between its plain options and the groups that all share."""
    order = (*_FIRST, None, *GROUPS)
    return order.index(group if group in order else None)


class GroupedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            # The parser's own guesses at an unknown option are loose: --html for --rtol. It keeps
            # the class of this error private.
            if getattr(error, "possibilities", None):
                typed = vars(error)["option_name"].lstrip("-")
                flags = {flag.lstrip("-"): flag for p in self.get_params(ctx) for flag in p.opts}
                meant = nearest(typed, flags)
                vars(error)["possibilities"] = [flags[meant]] if meant else []
            raise

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                groups[getattr(parameter, "rich_help_panel", None) or plain].append(record)
        for group in sorted(groups, key=_place):
            with formatter.section(group):
                formatter.write_dl(groups[group])
        flags = {flag for parameter in self.params for flag in parameter.opts}
        if flags & {"--op", "--like"}:
            with formatter.section("Shipped operators"):
                formatter.write_text(", ".join(operator_names()))
        if "--inject" in flags:
            with formatter.section("Faults for --inject (* at an end of a link is any rank)"):
                # One on each line, because wrapping would break them at their hyphens.
                for form in fault_forms():
                    formatter.write_text(form)
