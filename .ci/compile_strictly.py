"""Compiles all our C++ with -Wall -Wextra -Werror: the model, the session and every kernel."""

import os
import sys
from dataclasses import replace

from shmemtest.build.builder import Builder
from shmemtest.core.chips import CHIPS
from shmemtest.core.errors import CommandError
from shmemtest.core.options import Options
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import operator_target

STRICT = ("-Wall", "-Wextra", "-Werror")

os.environ["SHMEMTEST_CXXFLAGS"] = " ".join(STRICT)
folders = sorted(kernel.parent for kernel in COLLECTIVES.rglob("kernel.cpp"))
try:
    for options in (Options(), Options(chip=CHIPS["910b"], engine="mte")):
        targets = [operator_target(folder, options.engine) for folder in folders]
        targets = [replace(t, entry="shmemtest_probe") if t.name == "link" else t for t in targets]
        Builder(options, lambda *_: None).build(targets)
except CommandError as error:
    sys.exit(str(error))
print(f"the model and {len(folders)} kernels compile with {' '.join(STRICT)}")
