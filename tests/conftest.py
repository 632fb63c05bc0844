import os

import pytest


def pytest_configure():
    # The tests are of the CPU model, and must not pick up a cluster's settings.
    for name in ("SHMEMTEST_MPIEXEC", "ASCEND_HOME_PATH", "SHMEM_HOME_PATH"):
        os.environ.pop(name, None)


@pytest.fixture
def copy_operator(tmp_path):
    """Copy a shipped operator, replacing text in its kernel and spec. Returns the folder."""
    from shmemtest.core.resources import COLLECTIVES

    def copy(name, kernel=None, spec=None, to="my_op"):
        folder = tmp_path / to
        folder.mkdir()
        for source in (COLLECTIVES / name).glob("*.*"):
            text = source.read_text()
            for old, new in (
                {"kernel.cpp": kernel, "spec.py": spec}.get(source.name) or {}
            ).items():
                assert old in text, f"{old!r} is not in {source}"
                text = text.replace(old, new, 1)
            (folder / source.name).write_text(text)
        return folder

    return copy


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    begun = set()
    for item in items:
        if item.get_closest_marker("sweep_after_first"):
            if item.function in begun:
                item.add_marker(pytest.mark.sweep)
            begun.add(item.function)
