"""Commands that take a compiler's options among their own."""

from itertools import islice
from typing import Any

from shmemtest.api.programs import compiler_option_takes_a_value
from shmemtest.cli.help import GroupedCommand

_LONG_COMPILER_OPTIONS = ("--npu-", "--cce-", "--asc-", "--std=", "--sysroot", "--gcc-toolchain")


class CompilingCommand(GroupedCommand):
    """Keeps the compiler's words, in their order, from a parser that would split -Wall up.

    The context's `obj` is then those words, and the words after --.
    """

    # For the usage line.
    operands: str

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_values = {
            name for p in self.params if not getattr(p, "is_flag", False) for name in p.opts
        }
        end = args.index("--") if "--" in args else len(args)
        ours: list[str] = []
        compilers: list[str] = []
        words = iter(args[:end])
        for word in words:
            if word.startswith("--"):
                is_ours = not word.startswith(_LONG_COMPILER_OPTIONS)
            else:
                is_ours = word == "-h" or word[:2] in with_values
            has_value = word in with_values if is_ours else compiler_option_takes_a_value(word)
            (ours if is_ours else compilers).extend([word, *islice(words, has_value)])
        ctx.obj = compilers, args[end + 1 :]
        return super().parse_args(ctx, ours)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), self.operands]
