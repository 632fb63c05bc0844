"""The repository around a file: where it starts, what git ignores, and which files it has."""

import os
import subprocess
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from shmemtest.core.paths import short_path

VERSION_CONTROL = (".git", ".hg", ".svn")
# A git hook has these set for its own repository, which a submodule's files are not in.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Repository:
    def __init__(self, root: Path, notes: list[str]) -> None:
        self.root, self._notes = root, notes

    @cached_property
    def ignored(self) -> frozenset[Path]:
        """Files, and whole folders. Git is asked because it never ignores a file that it tracks."""
        command = ["git", "-C", str(self.root), "-c", "core.fsmonitor=false", "ls-files", "-z"]
        command += ["--others", "--ignored", "--exclude-standard", "--directory"]
        environment = {k: v for k, v in os.environ.items() if k not in _HOOK_VARIABLES}
        try:
            listed = subprocess.run(command, capture_output=True, check=True, env=environment)
        except (OSError, subprocess.CalledProcessError):
            if os.path.lexists(file := self.root / ".gitignore"):
                self._notes.append(f"{short_path(str(file))} was not applied: git did not run here")
            return frozenset()
        names = filter(None, listed.stdout.split(b"\0"))
        return frozenset(self.root / os.fsdecode(name) for name in names)

    @cached_property
    def files_by_name(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = defaultdict(list)
        for folder, children, names in os.walk(self.root):
            if "pyvenv.cfg" in names:
                children.clear()
                continue
            children[:] = [
                child
                for child in children
                if child not in VERSION_CONTROL and Path(folder, child) not in self.ignored
            ]
            for name in names:
                files[name].append(Path(folder, name))
        return dict(files)


class Repositories:
    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._by_folder: dict[Path, Repository | None] = {}

    def of_folder(self, folder: Path) -> Repository | None:
        below = []
        while folder not in self._by_folder:
            if os.path.lexists(folder / ".git"):
                self._by_folder[folder] = Repository(folder, self._notes)
            elif folder == folder.parent:
                self._by_folder[folder] = None
            else:
                below.append(folder)
                folder = folder.parent
        self._by_folder.update(dict.fromkeys(below, self._by_folder[folder]))
        return self._by_folder[folder]

    def ignored_in(self, folder: Path) -> frozenset[Path]:
        """Nothing, if the folder is itself ignored: the user has named it all the same."""
        repository = self.of_folder(folder)
        if not repository or not repository.ignored.isdisjoint([folder, *folder.parents]):
            return frozenset()
        return repository.ignored
