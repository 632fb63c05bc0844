"""What a rank needs in its environment in order to load what was built."""

import os

from shmemtest.build.builder import Builder


def rank_environment(builder: Builder) -> dict[str, str]:
    if builder.toolchain.backend != "cpu":
        return builder.toolchain.environment()
    # After `shmemtest env`, the search path may lead to another build of the model.
    folders = [str(builder.runtime), os.environ.get("LD_LIBRARY_PATH", "")]
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}
