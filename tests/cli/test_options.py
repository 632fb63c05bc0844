"""One definition gives an option's flag, its help, its keyword and its place in rerun lines."""

import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from shmemtest import api, pytest_plugin
from shmemtest.cli.help import GroupedCommand
from shmemtest.cli.main import app
from shmemtest.cli.parameters import takes
from shmemtest.core.errors import UsageError, nearest
from shmemtest.core.flags import checked, option, options_of, rerun_words, whole
from shmemtest.runner.resolve import resolve

RUNNERS = ["run", "exec", "wrap", "bisect", "bench", "bringup"]
OTHERS = ["doctor", "build", "env", "lint", "new", "report", "plan layout", "plan ub"]
# A value other than the default, for each option that takes one and can change a verdict.
VALUES = {
    "mpiexec": "my mpiexec --flag",
    "seed": 77,
    "backend": "cpu",
    "chip": "950",
    "engine": "mte",
    "timeout": 1234.5678,
    "suppressions": ["a b", "c"],
    "hosts": "localhost:2,127.0.0.1",
    "hostfile": None,
    "interface": "lo",
    "devices": "0,2-3",
    "inject": ["dead-link:0:1", "slow-rank:1"],
}


def command_of(name, record):
    """A command that keeps what it is given."""
    seen, own = [], typer.Typer(add_completion=False, rich_markup_mode=None)

    @own.command(cls=GroupedCommand)
    @takes(name, record)
    def keep(given):
        seen.append(given.read(record))

    return own, seen


def parse(name, record, words):
    own, seen = command_of(name, record)
    done = CliRunner().invoke(own, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return seen[0]


def help_of(words, of=app):
    done = CliRunner().invoke(of, [*words.split(), "--help"], terminal_width=400)
    assert done.exit_code == 0, done.output
    return done.output


@dataclass(frozen=True)
class Extra:
    depth: int = option(3, "--depth", read=whole(1, 2048), metavar="N", help="Deep.", group="Wells")
    dry: bool = option(True, "--wet", help="Water.", commands=("dig",))


def test_one_definition_is_a_flag_a_keyword_a_line_of_help_and_a_word_of_the_rerun():
    record = parse("dig", Extra, ["--depth", "1K", "--wet"])
    assert record == checked(Extra(depth=1024, dry=False), "dig")
    assert rerun_words(record, "dig") == ["--depth", "1024", "--wet"]
    assert rerun_words(Extra(), "dig") == []
    text = help_of("", command_of("fill", Extra)[0])
    assert re.search(r"Wells:\n  --depth N +Deep\.  \[default: 3\]\n", text)
    assert "--wet" not in text
    for bad in (0, 1.5, "deep"):
        with pytest.raises(UsageError, match=r"^--depth: "):
            checked(Extra(depth=bad), "dig")


@pytest.mark.parametrize("command", RUNNERS)
@pytest.mark.parametrize("chip", ["950", "910b1"])
def test_a_rerun_line_gives_the_same_options_again(command, chip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in VALUES["suppressions"]:
        Path(name).write_text("memory-race k.cpp  # harmless\n")
    given = {
        name: VALUES[name] if found.read else not found.default
        for name, found in options_of(api.Settings, command).items()
        if found.in_rerun
    }

    def resolved(settings):
        options = resolve(replace(checked(settings, command), backend="cpu"), api.Settings())
        return options, replace(options, settings=api.Settings())

    first, expected = resolved(api.Settings(**given | {"chip": chip}))
    words = first.rerun_arguments(first.seed, command)
    assert resolved(parse(command, api.Settings, words))[1] == expected


def test_a_rerun_line_spells_out_what_the_suite_and_the_hostfile_said(tmp_path):
    (tmp_path / "hosts").write_text("localhost slots=2\n")
    given = api.Settings(backend="cpu", hostfile=tmp_path / "hosts", schedules=9, keyword="x")
    options = resolve(given, api.Settings(chip="910b", timeout=5, seed=3))
    assert " ".join(options.rerun_arguments(8)) == (
        "--seed 8 --backend cpu --chip 910b --timeout 5 --hosts localhost:2"
    )


@pytest.mark.parametrize("command", RUNNERS + OTHERS)
def test_help_gives_each_default_once(command):
    # A long flag has its help on the next line.
    entries = re.split(r"\n(?=  -)", help_of(command))[1:]
    assert entries
    assert [entry for entry in entries if len(re.findall(r"(?i)default:", entry)) > 1] == []


def test_help_groups_the_options_and_lists_operators_and_faults():
    text = help_of("run")
    sections = re.findall(r"^(\w[^:\n]*)(?::\w+)*:$", text, re.MULTILINE)
    assert sections[:4] == ["Arguments", "Options", "Cases", "Choosing among the cases"]
    assert re.search(r"Cluster:\n(  .*\n)*  --hosts ", text)
    assert re.search(r"Shipped operators:\n.*\ball_to_all_matmul\b", text)
    assert "\n  dead-link:FROM:TO\n" in text
    assert "Faults" not in help_of("wrap")


def test_the_command_starts_without_numpy():
    code = "import sys, shmemtest.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_plugins_options_are_settings():
    assert set(pytest_plugin.OPTIONS) < set(options_of(api.Settings, "run"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rtol", None),
        ("mode", None),
        ("rank", "ranks"),
        ("dtyep", "dtype"),
        ("DTYPE", "dtype"),
        ("951", "950"),
        ("layout_chek", "LAYOUT_CHECK"),
    ],
)
def test_a_spelling_is_offered_only_when_it_is_close(typed, meant):
    names = ["tile", "ring", "ranks", "dtype", "cores", "reduce", "950", "LAYOUT_CHECK"]
    assert nearest(typed, names) == meant


def test_an_unknown_flag_gets_only_a_close_guess():
    assert "--html" not in CliRunner().invoke(app, ["exec", "--rtol", "1"]).output
    assert "--timeout" in CliRunner().invoke(app, ["exec", "--timout", "1"]).output


def test_the_first_releases_settings_are_still_taken():
    given = {"backend": "cpu", "chip": "910b", "engine": "mte", "seed": 0, "timeout": 2.5}
    given |= {"schedules": 3, "checks": False, "auto_sync": False, "mpiexec": "mpirun"}
    given |= {"hosts": "localhost", "interface": "lo", "devices": "1"}
    options = resolve(checked(api.Settings(**given), "run"), api.Settings(seed=9))
    assert (options.seeds, options.timeout, options.placement.devices) == (range(3), 2.5, (1,))
    assert {name: getattr(options.settings, name) for name in given} == given
