"""Plays `msprof`, through which many scripts start their ranks: runs the program, and no more."""

import os
import shlex
import sys


def application(words: list[str]) -> list[str]:
    """It is the value of --application, or all that follows the profiler's own options."""
    while words and words[0] in ("op", "simulator"):
        words = words[1:]
    for index, word in enumerate(words):
        if word.startswith("--application="):
            return shlex.split(word.partition("=")[2])
        if not word.startswith("-"):
            return words[index:]
    return []


def main() -> None:
    try:
        command = application(sys.argv[1:])
        if not command:
            sys.exit("msprof: no application is given, and the CPU model has no profiles to export")
        print("msprof: the CPU model makes no profile; only running the program", file=sys.stderr)
        sys.stderr.flush()
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        sys.exit(f"msprof: cannot run the application: {error}")


if __name__ == "__main__":
    main()
