import shlex
import subprocess
from pathlib import Path

import pytest

import command
from command import GALLERY, SHMEMTEST
from unhurried import unhurried


@pytest.fixture(scope="session")
def in_env():
    """Runs a shell script after `eval "$(shmemtest env)"`."""
    script = subprocess.check_output([*SHMEMTEST, "env", "--chip", "950"], text=True)

    def run(text, cwd=None, check=True):
        done = subprocess.run(
            ["sh", "-c", f"eval {shlex.quote(script)}\n{text}"],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert "Traceback" not in done.stdout, done.stdout
        assert done.returncode == 0 or not check, done.stdout
        return done

    return run


@pytest.fixture(scope="session")
def built(in_env, tmp_path_factory):
    """A folder with rank.cpp as the program `rank`, and as `librank.so`."""
    folder = tmp_path_factory.mktemp("built")
    source = shlex.join([f"-I{GALLERY}", str(Path(__file__).with_name("rank.cpp"))])
    in_env(
        f"""set -e
        bisheng -xasc --npu-arch=dav-3510 -c {source}
        bisheng --cce-fatobj-link -s rank.o -o rank -L"$ASCEND_HOME_PATH/lib64" -lascendcl
        bisheng -shared rank.o -o librank.so""",
        folder,
    )
    return folder


@pytest.fixture
def impatient(monkeypatch):
    """Makes the default limit on a stall 2 seconds."""
    monkeypatch.setattr(command, "SHMEMTEST", [*unhurried(default_timeout=2), *SHMEMTEST])
