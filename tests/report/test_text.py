"""Users' text reaches the reports readable and inert, and findings reach the terminal early."""

import json
import signal
import subprocess

import pytest

from command import GALLERY, PLACEHOLDERS, SHMEMTEST, run_program, write_program
from shmemtest.core.legible import decode, for_terminal

MISALIGNED = "DataCopy(Tile(4), Global(b.input), 32);"


def test_gbk_is_read_and_control_characters_are_spelt_out(tmp_path):
    said = r'std::printf("\xd6\xd0\xce\xc4 \033[2J\r::error::x\r\n");'
    source = write_program(tmp_path, f"{MISALIGNED}  // 等待完成", host=f"LAUNCH {said}")
    source.write_bytes(source.read_text().encode("gbk"))
    outcome = run_program(source, "--ranks", 1, "--html", tmp_path / "r.html")
    assert outcome.finding("misaligned")["locations"][0]["excerpt"]["3"].endswith("// 等待完成")
    assert "[rank 0] 中文 \\x1b[2J\\r::error::x\n" in outcome.text
    assert outcome.report["cases"][0]["output"]["0"] == "中文 \033[2J\r::error::x\r\n"
    page = (tmp_path / "r.html").read_text()
    assert "等待完成" in page
    assert "\033" not in page


def test_each_line_is_read_in_its_own_encoding():
    mixed = "甲\n".encode() + "乙\n".encode("gbk") + "café\n".encode("latin-1")
    assert decode(mixed) == "甲\n乙\ncafé\n"
    assert decode("甲乙".encode()[:-1]) == "甲\\xe4\\xb9"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\tb\n中文 ::AscendC::Add\n::f();", None),
        ("\x9b2J \x07 \u202e", r"\x9b2J \x07 \u202e"),
        ("ok\n  ::error file=a::b", "ok\n  \\x3a:error file=a::b"),
        ("[rank 0] ##[error]b", r"[rank 0] \x23#[error]b"),
    ],
)
def test_terminal_and_ci_commands_are_disarmed(text, shown):
    assert for_terminal(text) == (shown or text)


def test_finding_is_printed_while_the_program_runs_and_outlives_an_interrupt(tmp_path):
    host = "LAUNCH aclrtSynchronizeStream(rank.stream); for (;;) pause();"
    source = write_program(tmp_path, MISALIGNED, host=host)
    source.write_text("#include <unistd.h>\n" + source.read_text())
    report = tmp_path / "r.json"
    words = ["exec", source, "-I", GALLERY, "--timeout", "200", "--json", report]
    with subprocess.Popen(
        [*SHMEMTEST, *words, "--", *PLACEHOLDERS], stdout=subprocess.PIPE, text=True
    ) as process:
        first = next(line for line in process.stdout if "[misaligned]" in line)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (first.split()[0], process.returncode) == ("FOUND", 130)
    assert [found["rule"] for found in json.loads(report.read_text())["findings"]] == ["misaligned"]
