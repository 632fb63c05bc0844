"""The options of `shmemtest lint`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shmemtest.core.flags import option

_RULES, _FILES = "Rules", "Files"
_FILE: dict[str, Any] = {"read": Path, "metavar": "FILE", "is_input": True}


def _list(flag: str, metavar: str, help: str, group: str) -> Any:
    return option((), flag, read=str, metavar=metavar, help=help, group=group)


@dataclass(frozen=True, kw_only=True)
class LintOptions:
    chip: str | None = option(
        None,
        "--chip",
        read=str,
        metavar="NAME",
        help="950, 910b or 310p.",
        default_text="950",
        group=_RULES,
    )
    select: tuple[str, ...] = _list(
        "--select", "RULES", "Check only these rules, or the group hccl or sync.", _RULES
    )
    ignore: tuple[str, ...] = _list("--ignore", "RULES", "Leave these rules out.", _RULES)
    strict: bool = option(False, "--strict", help="Make warnings errors.", group=_RULES)
    config: Path | None = option(
        None,
        "--config",
        help="Use this, not the nearest .shmemtest-lint.yaml.",
        group=_RULES,
        **_FILE,
    )
    baseline: Path | None = option(
        None, "--baseline", help="Accept the findings recorded here.", group=_RULES, **_FILE
    )
    write_baseline: Path | None = option(
        None,
        "--write-baseline",
        read=Path,
        metavar="FILE",
        help="Record today's findings as accepted.",
        group=_RULES,
    )
    exclude: tuple[str, ...] = _list("--exclude", "GLOB", "Leave these paths out.", _FILES)
    respect_gitignore: bool = option(
        True, "--no-respect-gitignore", help="Also scan what git ignores.", group=_FILES
    )
    include: tuple[str, ...] = _list("-I", "FOLDER", "Look for headers here too.", _FILES)
    compile_commands: Path | None = option(
        None,
        "--compile-commands",
        help="Take include folders from this compile_commands.json.",
        group=_FILES,
        **_FILE,
    )
