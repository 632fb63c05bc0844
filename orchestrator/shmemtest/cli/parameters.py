"""Makes a command's flags from the records that define its options."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from shmemtest.api.axes import Words, case_options
from shmemtest.cli.outcome import Invocation, command
from shmemtest.cli.reports import Reports
from shmemtest.core.flags import Option, Record, as_list, as_text, options_of, read_record
from shmemtest.core.settings import CASES, PathName

Command = Callable[..., None]


@dataclass(frozen=True, eq=False)
class CaseFlags:
    """Stands for the options that describe a case, which are a suite's keys."""

    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    # Further flags, by key.
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def options(self) -> dict[str, Option]:
        return {
            axis.name: Option(
                (*self.aliases.get(axis.name, ()), axis.option),
                axis.help,
                read=None if axis.is_switch else str,
                metavar=axis.metavar,
                group=CASES,
                default=False if axis.is_switch else (),
                default_text=axis.default_text,
            )
            for axis in case_options()
            if axis.name not in self.without and (axis.name in self.only or not self.only)
        }


class Given:
    """What was typed. It is read inside the command, so that a bad value still gets its reports."""

    def __init__(self, name: str, typed: dict[object, dict[str, tuple[Option, Any]]]) -> None:
        self._name, self._typed = name, typed

    def read(self, record: type[Record]) -> Record:
        given = {
            name: value if found.read else value != found.default
            for name, (found, value) in self._typed.get(record, {}).items()
        }
        return read_record(record, self._name, given)

    def text(self, record: type[Record], name: str) -> str | None:
        """One option's value, unread."""
        typed: str | None = self._typed[record][name][1]
        return typed

    def axes(self) -> dict[str, Any]:
        """The keywords that describe the cases, for the API."""
        return {
            name: Words(value if found.read else ["true"])
            for source, options in self._typed.items()
            if isinstance(source, CaseFlags)
            for name, (found, value) in options.items()
            if value
        }

    def inputs(self) -> Iterator[PathName]:
        for options in self._typed.values():
            for found, value in options.values():
                yield from as_list(value) if found.is_input and value else ()

    def command(
        self, inputs: Iterable[PathName | None] = (), renews: str | None = None
    ) -> AbstractContextManager[Invocation]:
        """`renews` is an input that --json may replace, if the run passes."""
        reports = self.read(Reports)
        outputs = reports.outputs(Path(renews) if renews else None)
        return command(self._name, outputs, [*inputs, *self.inputs()], reports.github)


def _help(found: Option) -> str:
    is_plain = found.read and found.default not in (None, ())
    default = found.default_text or (as_text(found.default) if is_plain else None)
    return f"{found.help}  [default: {default}]" if default else found.help


def _parameter(name: str, found: Option) -> inspect.Parameter:
    info = typer.Option(
        *found.flags,
        metavar=found.metavar if found.read else None,
        help=_help(found),
        show_default=False,
        hidden=found.hidden,
        rich_help_panel=found.group,
    )
    kind = bool if not found.read else list[str] | None if found.repeats else str | None
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if found.read else False,
        annotation=Annotated[kind, info],
    )


def takes(name: str, *sources: type[Any] | CaseFlags) -> Callable[[Command], Command]:
    """Give `shmemtest NAME` each option of the records that it takes, as its first parameter."""
    options = {
        source: source.options() if isinstance(source, CaseFlags) else options_of(source, name)
        for source in sources
    }
    keys = {
        (source, option): f"{option}_{number}"
        for number, source in enumerate(sources)
        for option in options[source]
    }

    def decorate(function: Command) -> Command:
        def with_flags(**values: Any) -> None:
            typed: dict[object, dict[str, tuple[Option, Any]]] = {source: {} for source in sources}
            for (source, option), key in keys.items():
                typed[source][option] = options[source][option], values.pop(key)
            function(Given(name, typed), **values)

        _, *own = inspect.signature(function).parameters.values()
        own += [_parameter(key, options[source][option]) for (source, option), key in keys.items()]
        with_flags.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        with_flags.__doc__ = function.__doc__
        return with_flags

    return decorate
