"""Gives the vector and the cube cores one copy of each variable, though each has its own pass."""

import re

from shmemtest.build.cache import digest
from shmemtest.build.ir import Module, renamed

_DATA = re.compile(r"@\S+ = internal (?:[\w()]+ )*?(global|constant) (.*?)(?:, !dbg !\d+)?")


def _identity(module: Module, variable: str) -> str | None:
    """Of its first value and all that that points to. None if that leads to a pass's own code."""
    reached = {name: module.symbols[name] for name in module.reached_from([variable])}
    if any(text.startswith("define ") for text in reached.values()):
        return None
    data = {name: found for name, text in reached.items() if (found := _DATA.fullmatch(text))}
    # Each pass numbers its string literals for itself.
    constants = [name for name, found in data.items() if found[1] == "constant"]
    numbers = {name: f"@{number}" for number, name in enumerate(constants)}
    values = (module.with_types_spelt_out(renamed(found[2], numbers)) for found in data.values())
    return digest(variable, *values)


def share_variables(module: Module, unit: str) -> None:
    """Call after instrument(). The linker then keeps one of each that both passes define alike."""
    identities = {
        symbol: identity
        for symbol, text in module.symbols.items()
        if (found := _DATA.fullmatch(text)) and found[1] == "global"
        if (identity := _identity(module, symbol))
    }
    for symbol in identities:
        module.symbols[symbol] = module.symbols[symbol].replace(" internal ", " weak hidden ", 1)
    module.rename({symbol: f"@shmemtest.{unit}.{key}" for symbol, key in identities.items()})
