"""Counts how often each of the user's lines runs in a device pass, for --coverage."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from shmemtest.build.cache import digest
from shmemtest.build.ir import SYMBOL, Module, debug_suffix
from shmemtest.cxx.sync_calls import SYNC_CALL
from shmemtest.protocol.coverage import CountedCall, CountedLine, Table

# Nothing may stand before a phi or a landing pad, and an alloca does no work.
_UNCOUNTED = re.compile(r"  (?:%\S+ = )?(?:phi|landingpad|alloca) ")
_INSTRUCTION = re.compile(r"  [%a-z]")
_CALLEE = re.compile(rf"  (?:%\S+ = )?(?:tail )?(?:call|invoke) [^@]*?({SYMBOL})\(")
_LENGTH = re.compile(r"\d+")
_COUNTERS = "@shmemtest.counters"


def _last_name(symbol: str) -> str:
    """Of a function that is not in a template: `f` for `@_ZN1a1fEv`."""
    name, at = symbol[1:], len(re.split(r"\d", symbol, maxsplit=1)[0])
    while symbol.startswith("@_Z") and (length := _LENGTH.match(symbol, at)):
        at = length.end() + int(length[0])
        name = symbol[length.end() : at]
    return name


def plant_counters(module: Module, source: str, is_users: Callable[[str], bool]) -> None:
    _Planter(module, is_users).plant(source)


class _Planter:
    def __init__(self, module: Module, is_users: Callable[[str], bool]) -> None:
        self._module, self._is_users = module, cache(is_users)
        self._place = cache(self._find_place)
        self._count = 0
        self._lines: list[CountedLine] = []
        self._calls: list[CountedCall] = []
        self._own = {
            symbol: code.split("\n")
            for symbol, code in module.symbols.items()
            if code.startswith("define") and self._place(debug_suffix(code))
        }
        self._synchronising = self._find_synchronising()

    def _find_place(self, debug: str) -> tuple[str, int] | None:
        """None for code that is not the user's, or that the compiler made up."""
        file, _, line = self._module.place(debug).rpartition(":")
        return (file, int(line)) if line not in ("", "0") and self._is_users(file) else None

    def _name(self, symbol: str) -> str:
        code = self._module.symbols.get(symbol, "")
        name = self._module.debug_field(code, "name") if code.startswith("define") else ""
        return name.partition("<")[0] or _last_name(symbol)

    def _find_synchronising(self) -> dict[str, str]:
        """The API's synchronisation calls and the user's functions that lead to one, with names."""
        callers: dict[str, set[str]] = defaultdict(set)
        for symbol, lines in self._own.items():
            for call in filter(None, map(_CALLEE.match, lines)):
                callers[call[1]].add(symbol)
        found = [s for s in callers if s not in self._own and SYNC_CALL.fullmatch(self._name(s))]
        for symbol in found:
            found += callers.pop(symbol, ())
        return {symbol: self._name(symbol) for symbol in set(found)}

    def plant(self, source: str) -> None:
        symbols = self._module.symbols
        for symbol, lines in self._own.items():
            symbols[symbol] = "\n".join(self._counted(lines))
        table = json.dumps(Table(source, self._lines, self._calls))
        for label, text in (("table", table), ("file", f"{digest(table)}-{self._count}")):
            spelled = text.replace("\\", "\\5C").replace('"', "\\22")
            name = f"{_COUNTERS}.{label}"
            symbols[name] = f'{name} = private constant [{len(text) + 1} x i8] c"{spelled}\\00"'
        arguments = f"ptr {_COUNTERS}.file, ptr {_COUNTERS}.table, i64 {self._count}"
        symbols[_COUNTERS] = f"{_COUNTERS} = internal global ptr null"
        symbols["@shmemtest_counters"] = "declare ptr @shmemtest_counters(ptr, ptr, i64)"
        # As the binary is loaded, so that a kernel which is never launched is in the report too.
        symbols[f"{_COUNTERS}.open"] = "\n".join(
            [
                f"define internal void {_COUNTERS}.open() {{",
                f"  %counters = call ptr @shmemtest_counters({arguments})",
                f"  store ptr %counters, ptr {_COUNTERS}",
                "  ret void\n}",
            ]
        )
        entry = "{ i32, ptr, ptr }"
        symbols["@llvm.global_ctors"] = (
            f"@llvm.global_ctors = appending global [1 x {entry}] "
            f"[{entry} {{ i32 101, ptr {_COUNTERS}.open, ptr null }}]"
        )

    def _counted(self, lines: list[str]) -> list[str]:
        result = lines[:1]
        counters: dict[tuple[str, int], list[int]] = defaultdict(list)
        last = None
        for line in lines[1:]:
            if not _INSTRUCTION.match(line):
                # A label, which starts a new stretch.
                last = last if line.startswith(" ") else None
            elif not _UNCOUNTED.match(line) and (place := self._place(debug_suffix(line))):
                call = _CALLEE.match(line)
                name = self._synchronising.get(call[1]) if call else None
                if name:
                    column = int(self._module.debug_field(line, "column") or 0)
                    self._calls.append(CountedCall(*place, column, name, self._count))
                if name or place != last:
                    counters[place].append(self._count)
                    result += self._increment()
                last = place
            result.append(line)
        self._lines += [CountedLine(*place, own) for place, own in counters.items()]
        return result

    def _increment(self) -> list[str]:
        number, self._count = self._count, self._count + 1
        return [
            f"  %counters.{number} = load ptr, ptr {_COUNTERS}",
            f"  %counter.{number} = getelementptr i64, ptr %counters.{number}, i64 {number}",
            f"  %count.{number} = atomicrmw add ptr %counter.{number}, i64 1 monotonic",
        ]
