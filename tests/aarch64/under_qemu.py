"""The real command, with each rank's program started through qemu-user."""

from shmemtest.cli.main import main
from shmemtest.runner.program import Program

natively = Program.command
Program.command = lambda *arguments: ["qemu-aarch64", *natively(*arguments)]
main()
