import os
import re
import sys
from pathlib import Path

import pytest

from command import REPOSITORY


@pytest.fixture
def users_environment():
    """Has the command, and of pytest's plugins only the one that pyproject.toml registers."""
    project = (REPOSITORY / "pyproject.toml").read_text()
    (plugin,) = re.findall(r'\[project.entry-points.pytest11\]\nshmemtest = "(.*)"', project)
    inherited = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    return inherited | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": plugin,
    }
