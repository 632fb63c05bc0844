"""Finished builds, named by a hash of all that went into them and never changed afterwards."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from shmemtest.core.errors import SetupError


def cache_root() -> Path:
    return Path(
        os.environ.get("SHMEMTEST_CACHE") or platformdirs.user_cache_path("shmemtest")
    ).absolute()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def digest_contents(files: Iterable[Path]) -> str:
    return digest(
        *(hashlib.sha256(f.read_bytes()).digest() if f.is_file() else None for f in files)
    )


@contextmanager
def workspace(name: str) -> Iterator[Path]:
    """Yield an empty scratch folder, under a lock that other runs wait for."""
    scratch = cache_root() / f"{name}.work"
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with (cache_root() / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise SetupError(
            f"cannot build in {scratch.parent}: {error.strerror}; "
            "set SHMEMTEST_CACHE to a folder that can be written"
        ) from error


def publish(scratch: Path, files: Iterable[Path], destination: Path) -> None:
    """Make the files appear in the destination all at once."""
    staging = scratch / "finished"
    staging.mkdir()
    for file in files:
        file.rename(staging / file.name)
    if not destination.exists():
        staging.rename(destination)
