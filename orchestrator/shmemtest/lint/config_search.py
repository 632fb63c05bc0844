"""Finds the config file that holds for each folder."""

from os.path import lexists
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.lint.config import Overrides, Settings

CONFIG_NAMES = (".shmemtest-lint.yaml", ".shmemtest-lint.yml")


class Configs:
    def __init__(self, options: Overrides) -> None:
        self._options = options
        self._named = options.config and options.applied_to(_load(options.config))
        self._by_folder: dict[Path, Settings] = {}

    def of_folder(self, folder: Path) -> Settings:
        if self._named:
            return self._named
        below = []
        while folder not in self._by_folder:
            files = [folder / name for name in CONFIG_NAMES if lexists(folder / name)]
            if len(files) > 1:
                raise UsageError(f"{folder} holds both {' and '.join(CONFIG_NAMES)}; keep one")
            if files or folder == folder.parent or lexists(folder / ".git"):
                settings = _load(files[0]) if files else Settings()
                self._by_folder[folder] = self._options.applied_to(settings)
            else:
                below.append(folder)
                folder = folder.parent
        self._by_folder.update(dict.fromkeys(below, self._by_folder[folder]))
        return self._by_folder[folder]

    def excludes(self, path: Path) -> bool:
        return any(pattern.matches(path) for pattern in self.of_folder(path.parent).exclude)


def _load(path: Path) -> Settings:
    from shmemtest.lint.config_file import load_config

    return load_config(path)
