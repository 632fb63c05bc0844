"""docs/api.md says what the model has and lacks; the compiler and the library bear it out."""

import re
import subprocess

from command import REPOSITORY, run_program, write_program

PAGE = (REPOSITORY / "docs" / "api.md").read_text()
INCLUDE = REPOSITORY / "native" / "model" / "include"
COMPILER = ["g++", "-std=c++17", "-xc++", "-I", INCLUDE]


def rows(heading):
    """The first two cells of each row in the tables with this first heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    return [row.split("|")[1:3] for table in tables for row in table.splitlines()]


PLACEHOLDERS = {name.strip(): re.sub(r"[` ]", "", words) for name, words in rows("Placeholder")}


def expand(pattern):
    if braces := re.search(r"\{(.*?)\}", pattern):
        found, words = braces, braces[1]
    elif found := re.search(rf"(?<![A-Z])({'|'.join(PLACEHOLDERS)})", pattern):
        words = PLACEHOLDERS[found[1]]
    else:
        return {pattern}
    before, after = pattern[: found.start()], pattern[found.end() :]
    return {name for word in words.split(",") for name in expand(before + word + after)}


def names(heading):
    patterns = [pattern for cell, _ in rows(heading) for pattern in re.findall("`(.*?)`", cell)]
    return {name for pattern in patterns for name in expand(pattern)}


def test_the_model_has_every_call_listed():
    listed = sorted(names("Calls") | names("C calls") | names("Declared only"))
    listed += [f"AscendC::Reg::{name}" for name in names("Register calls")]
    assert len(listed) > 500
    uses = "".join(f"using ::{name};\n" for name in listed)
    source = '#include "c_api/asc_simd.h"\n#include "shmem.h"\nusing namespace AscendC;\n'
    source += f"namespace probe {{\n{uses}}}\n"
    done = subprocess.run(
        [*COMPILER, "-fsyntax-only", "-"], input=source, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_no_acl_or_shmem_call_is_left_off_the_page():
    headers = subprocess.check_output([*COMPILER, "-E", "-P", INCLUDE / "shmem.h"], text=True)
    declared = set(re.findall(r"\b((?:acl|util_)\w+) ?(?:\(|\{\})", headers))
    assert "aclshmem_half_put_nbi" in declared
    assert declared - names("Calls") - names("Declared only") == set()


def test_each_name_said_to_be_missing_gets_its_line(tmp_path):
    missing = names("Names")
    run = run_program(write_program(tmp_path, "\n".join(f"{name}();" for name in missing)))
    assert set(re.findall(r"the CPU model lacks (\w+)", run.text)) == missing, run.text
