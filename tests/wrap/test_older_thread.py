"""Threads that a program made before it loaded the model may still end its waits."""

import sys
from pathlib import Path

import pytest

from command import GALLERY, shmemtest

OLDER_THREAD = """
import ctypes, sys, threading

waiting = threading.Event()

def signal_later():
    waiting.wait()
    threading.Event().wait(1)
    library.Signal()

thread = threading.Thread(target=signal_later)
thread.start()
library = ctypes.CDLL(sys.argv[1])
library.Start()
waiting.set()
library.Finish()
thread.join()
"""


@pytest.mark.sweep
def test_a_python_thread_older_than_the_model_can_end_a_wait(in_env, tmp_path):
    (tmp_path / "main.py").write_text(OLDER_THREAD)
    source = Path(__file__).with_name("older_thread.cpp")
    in_env(f"bisheng -xasc -shared -fPIC -I '{GALLERY}' '{source}' -o library.so", tmp_path)
    outcome = shmemtest("wrap", "--", sys.executable, "main.py", "./library.so", cwd=tmp_path)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
