"""Files as people save them, awkward trees, and the limits."""

import os
import shutil

import pytest

from shmemtest.core.errors import UsageError
from shmemtest.core.languages import MAX_FILE_CHARACTERS

# The last character's second byte in GBK is a backslash.
TEXT = '#include "hccl.h"\n// 通信 錦\nHccl<1> c;\n#define W \\\n  c.Wait(h) // 等待\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(project, encoding, newline):
    project.write({"k.cpp": TEXT.replace("\n", newline).encode(encoding)})
    found = [(f.rule, f.locations[0].line, f.locations[0].column) for f in project.findings()]
    assert found == [("hccl-include", 1, 11), ("hccl-type", 3, 1), ("hccl-call", 5, 5)]


ALIASES = "using A0 = Hccl<1>;" + "".join(f"using A{n + 1} = A{n};" for n in range(70))
DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(30)) + "#define M0 a##b\nM30"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (TEXT.encode("utf-16"), 1, "UTF-16"),
        ("int a;\n/* Hccl<1> c;", 2, "comment never ends"),
        ('\nauto s = R"(Hccl<1> c;', 2, "raw string never ends"),
        ("Hccl<1> c;\nvoid f()" + "{" * 257, 2, "nested more than 256 deep"),
        (ALIASES, 1, "more than 64 aliases"),
        (DOUBLING, 32, "expands to more than 100000 tokens"),
    ],
    ids=["utf-16", "comment", "raw-string", "nesting", "aliases", "macros"],
)
def test_what_cannot_be_checked_is_an_error(project, content, line, cause):
    project.write({"k.cpp": content})
    (refusal,) = (f for f in project.findings() if f.rule == "unreadable-file")
    assert (refusal.severity, refusal.locations[0].line) == ("error", line)
    assert cause in refusal.message


def test_a_file_past_the_size_limit_is_refused(project):
    project.write({"big.txt": b"x" * 10_000})
    os.truncate("big.txt", MAX_FILE_CHARACTERS + 1)
    (finding,) = project.findings()
    assert (finding.rule, "64 MiB" in finding.message) == ("unreadable-file", True)


def test_half_written_code_still_shows_its_hccl(project):
    code = (
        "Hccl<1> c; template <class T> struct K : B<T> { K() : a{1} {} auto& d = c, e; };\n"
        "#define M(x) ((T*)x)->f<1>(\n#end\n#else\nvoid K::f() { for (auto x : c) { Mmad(c);"
        " Fixpipe(o, c); SetFlag<V_S>(decltype(c)()); } } } ) ]"
    )
    project.write({f"{n}/k.cpp": code[:n] for n in range(10, len(code))})
    first_lines = [file for file, *place in project.found() if place == [1, "hccl-type"]]
    assert len(first_lines) == len(code) - 10


def test_links_are_followed_once_and_loops_end(project):
    project.write({"op/k.cpp": "HcclHandle h;", "ext/e.h": "HcclHandle h;", "x.h": "HcclHandle h;"})
    links = {"a.cpp": "k.cpp", "up": "..", "here": ".", "self": "self", "lib": "../ext"}
    for name, target in links.items():
        (project.root / "op" / name).symlink_to(target)
    os.mkfifo("op/pipe.cpp")
    assert project.found("op", "op/k.cpp") == [
        ("op/k.cpp", 1, "hccl-type"),
        ("op/lib/e.h", 1, "hccl-type"),
    ]


def test_a_broken_link_to_a_source_is_not_a_pass(project):
    (project.root / "k.cpp").symlink_to("gone.cpp")
    assert project.found() == [("k.cpp", 1, "unreadable-file")]


def test_forbidden_paths_are_not_a_pass(project):
    project.write({"ok.cpp": "", "secret.cpp": "", "closed/k.cpp": ""})
    # Root can read anything, unless it gives that right up.
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if prefix and not shutil.which(prefix[0]):
        pytest.skip("running as root, without setpriv")
    for name in ("secret.cpp", "closed"):
        (project.root / name).chmod(0)
    done = project.run(".", prefix=prefix)
    (project.root / "closed").chmod(0o700)
    assert done.returncode == 2
    assert "secret.cpp:1:1: unreadable-file not checked: permission denied" in done.stdout
    assert "closed:1:1: unreadable-file not checked: permission denied" in done.stdout


def test_binaries_and_tool_folders_are_left_out(project):
    skipped = {"a.o": b"\0Hccl::", ".git/x": "Hccl::", "env/pyvenv.cfg": "", "env/x.py": "Hccl::"}
    project.check({**skipped, ".hidden/notes": "Hccl:: @hccl-literal"})


@pytest.mark.parametrize(("path", "complaint"), [("gone", "no such file"), (".", "no files")])
def test_the_api_refuses_nothing_to_check(project, path, complaint):
    with pytest.raises(UsageError, match=complaint):
        project.findings(path)
