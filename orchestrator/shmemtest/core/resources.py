"""Where the shipped C++ sources, operators and suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds them inside the package; a source checkout, beside `orchestrator`.
_ROOT = _PACKAGE if (_PACKAGE / "native").is_dir() else _PACKAGE.parents[1]

NATIVE = _ROOT / "native"
COLLECTIVES = _ROOT / "collectives"
CONFIGS = _ROOT / "configs"
# The examples of `shmemtest explain`.
GALLERY = _ROOT / "docs" / "gallery"
FAULTS = _ROOT / "tests" / "faults"
