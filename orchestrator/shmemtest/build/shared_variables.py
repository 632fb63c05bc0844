"""Gives the vector and the cube cores one copy of each variable, though each has its own pass."""

import re

from shmemtest.build.cache import digest
from shmemtest.build.ir import Module

_VARIABLE = re.compile(r"(@\S+) = internal ((?:[\w()]+ )*?global .*?)(, !dbg !\d+)?")


def share_variables(module: Module, unit: str) -> None:
    """Call after instrument(). The linker then keeps one of each that both passes define alike."""
    names = {}
    for symbol, text in module.symbols.items():
        if variable := _VARIABLE.fullmatch(text):
            definition = variable[2]
            key = digest(symbol, module.with_types_spelt_out(definition))
            names[symbol] = f"@shmemtest.{unit}.{key}"
            module.symbols[symbol] = text.replace(" = internal ", " = weak hidden ", 1)
    module.rename(names)
