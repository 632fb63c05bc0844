"""Routes a device pass's memory accesses through the hooks in native/model/ascendc/hooks.cpp.

A hook is given the kernel's pointer and returns the one to use. The IR is not yet optimised, so
each access of the source is still there, on its own line.
"""

import re
from collections.abc import Iterable, Iterator

from shmemtest.build.ir import SYMBOL, Module, debug_suffix, operands
from shmemtest.core.resources import NATIVE
from shmemtest.core.tools import ToolFailed, run_tool
from shmemtest.cxx.keywords import ADDRESS_SPACES

_HOOKS = {
    "load": "ptr, i64",
    "volatile_load": "ptr, i64",
    "store": "ptr, i64",
    "ub_pointer": "ptr",
    "block_local": "ptr, i64",
    "block_number": "i32",
    "memmove": "ptr, ptr, i64",
    "memset": "ptr, i8, i64",
    "division": "i32",
}
_BLOCK_NUMBERS = ("@shmemtest_block_idx", "@shmemtest_block_num")
_UB_POINTER = f"ptr addrspace({ADDRESS_SPACES['__ubuf__']})"
_LOSES_GM = re.compile(
    rf"= addrspacecast ptr addrspace\({ADDRESS_SPACES['__gm__']}\) \S+ to ptr, !dbg .*"
)
_LINKAGE = re.compile(
    r"^(define|@\S+ =)(?: (?:private|internal|linkonce(?:_odr)?|weak(?:_odr)?|common"
    r"|available_externally|dso_local|hidden|protected|thread_local(?:\(\w+\))?))*"
)
_COMDAT = re.compile(r',? comdat(?:\(\$[^)]*\))?(?=[^"]*$)(?=[ ,]|$)')
_INSTRUCTION = re.compile(r"  (?:(%\S+) = )?(?:tail )?(\w+) (?:atomic |weak )?(volatile )?(.*)")
_POINTER = re.compile(
    r"(ptr(?: addrspace\(\d+\))?)(?: (?:align \d+|noundef|nonnull|dereferenceable\(\d+\)))* "
    r"(.*?)(?: (?:syncscope\S+ )?(?:unordered|monotonic|acquire|release|acq_rel|seq_cst))?"
)
_FIRST_LOCAL_POINTER = re.compile(r", ptr (%[\w.]+)")
_DIVISION = re.compile(r"(?P<head>(?:exact )?(?P<kind>i\d+) \S+, )(?P<divisor>%[\w.]+)")
_BULK = re.compile(r"@(?:llvm\.)?(memcpy|memmove|memset)(?:\.[\w.]+)?\((.*)")


def leading_type(operand: str) -> str:
    depth = 0
    for piece in re.finditer(r'"[^"]*"|ptr addrspace|.', operand):
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
        if depth == 0 and piece[0] == " ":
            return operand[: piece.start()]
    return operand


def size_of(kind: str) -> str:
    return f"i64 ptrtoint (ptr getelementptr ({kind}, ptr null, i32 1) to i64)"


def instrument(module: Module, entries: Iterable[str]) -> None:
    """Keep only what the entries need, private to this pass and hooked."""
    entries = set(entries)
    run = module.reached_from(sorted(entries))
    if errors := [*_undefined_calls(module, run), *_casts_from_gm(module, run)]:
        raise ToolFailed("\n".join(errors))
    reached = module.reached_from([*entries, *module.named_in_debug_records()])
    module.symbols = {name: text for name, text in module.symbols.items() if name in reached}
    heads = {name: text.partition("\n")[0] for name, text in module.symbols.items()}
    constants = {name for name, head in heads.items() if re.match(r"@\S+ = [\w ]*constant ", head)}
    for name, head in heads.items():
        if name in entries or head.startswith("declare") or " = external " in head:
            continue
        body = module.symbols[name].split("\n")[1:]
        hooked = _Function(module, constants).hooked(body)
        private = _LINKAGE.sub(r"\1 internal", _COMDAT.sub("", head))
        module.symbols[name] = "\n".join([private, *hooked])
    for hook, parameters in _HOOKS.items():
        module.symbols[f"@shmemtest_{hook}"] = f"declare ptr @shmemtest_{hook}({parameters})"


def _undefined_calls(module: Module, reached: dict[str, str]) -> Iterator[str]:
    for symbol, user in reached.items():
        is_declared = module.symbols[symbol].startswith("declare") and "@llvm." not in symbol
        if is_declared and module.has_attribute(symbol, "nocallback"):
            call = next(line for line in module.symbols[user].split("\n") if symbol in line)
            name = run_tool(["c++filt", "--no-params", symbol[1:]]).strip()
            yield (
                f"{module.place(call)}: error: a kernel calls {name}, which this source file "
                "does not define; move it to a header, as an inline function"
            )


def _casts_from_gm(module: Module, reached: Iterable[str]) -> Iterator[str]:
    """Clang lets a C-style cast drop __gm__, but bisheng does not in a function for the cores."""
    for symbol in reached:
        for cast in _LOSES_GM.findall(module.symbols[symbol]):
            if not (place := module.place(cast)).startswith(f"{NATIVE}/"):
                yield (
                    f"{place}: error: this cast drops __gm__, which device code may not do; "
                    "write __gm__ in the cast, or cast to uint64_t to print the address"
                )


class _Function:
    def __init__(self, module: Module, constants: set[str]) -> None:
        self._module = module
        # Pointers known to be into the core's stack, or to constants.
        self._unshared = set(constants)
        self._lines: list[str] = []
        self._debug = ""

    def hooked(self, body: list[str]) -> list[str]:
        for line in body:
            if instruction := _INSTRUCTION.fullmatch(line):
                self._debug = debug_suffix(line)
                line = self._instruction(line, *instruction.groups())
            self._lines.append(line)
        return self._lines

    def _instruction(self, line: str, result: str, opcode: str, volatile: str, rest: str) -> str:
        if opcode == "alloca":
            self._unshared.add(result)
        elif opcode == "getelementptr":
            if (base := _FIRST_LOCAL_POINTER.search(rest)) and base[1] in self._unshared:
                self._unshared.add(result)
        elif opcode in ("load", "store", "atomicrmw", "cmpxchg"):
            # A loop on a volatile local must still give way to the other cores.
            hook = "store" if opcode != "load" else "volatile_load" if volatile else "load"
            return self._access(line, opcode, hook, rest)
        elif opcode in ("udiv", "sdiv", "urem", "srem") and (division := _DIVISION.match(rest)):
            return line.removesuffix(rest) + self._division(division) + rest[division.end() :]
        elif opcode == "addrspacecast" and rest.startswith(_UB_POINTER):
            pointer, _, to = operands(rest)[0].rpartition(" to ")
            return f"  {result} = call {to} @shmemtest_ub_pointer({pointer}){self._debug}"
        elif opcode == "call" and "@llvm.threadlocal.address" in rest:
            variable = re.findall(SYMBOL, rest)[1]
            if variable in _BLOCK_NUMBERS:
                which = _BLOCK_NUMBERS.index(variable)
                return f"  {result} = call ptr @shmemtest_block_number(i32 {which}){self._debug}"
            value = re.split(r" (?:global|constant) ", self._module.symbols[variable], maxsplit=1)
            arguments = f"ptr {variable}, {size_of(leading_type(value[1]))}"
            return f"  {result} = call ptr @shmemtest_block_local({arguments}){self._debug}"
        elif opcode == "call" and (bulk := _BULK.search(rest)):
            return self._bulk(line, result, bulk[1], operands(bulk[2]))
        return line

    def _call(self, hook: str, *arguments: str) -> str:
        result = f"%hooked.{len(self._lines)}"
        call = f"call ptr @shmemtest_{hook}({', '.join(arguments)})"
        self._lines.append(f"  {result} = {call}{self._debug}")
        return f"ptr {result}"

    def _division(self, division: re.Match[str]) -> str:
        """A divisor of 0 is reported and taken for 1, since only some CPUs would trap on it."""
        kind, divisor, name = division["kind"], division["divisor"], f"%hooked.{len(self._lines)}"
        self._lines += [
            f"  {name}.zero = icmp eq {kind} {divisor}, 0",
            f"  {name}.flag = zext i1 {name}.zero to i32",
            f"  {name}.divisor = select i1 {name}.zero, {kind} 1, {kind} {divisor}",
        ]
        self._call("division", f"i32 {name}.flag")
        return f"{division['head']}{name}.divisor"

    def _address(self, kind: str, value: str) -> str:
        """A __ubuf__ pointer is an offset, as on the card."""
        pointer = f"{kind} {value}"
        return self._call("ub_pointer", pointer) if kind == _UB_POINTER else pointer

    def _access(self, line: str, opcode: str, hook: str, rest: str) -> str:
        plain = _FIRST_LOCAL_POINTER.search(rest) if opcode in ("load", "store") else None
        if plain and plain[1] in self._unshared and hook != "volatile_load":
            return line
        parts = operands(rest)
        at = 1 if opcode in ("load", "store") else 0
        pointer = _POINTER.fullmatch(parts[at][parts[at].index("ptr") :])
        assert pointer, line
        if pointer[2] in self._unshared and hook != "volatile_load":
            return line
        size = size_of(leading_type(parts[1 - at]))
        hooked = self._call(hook, self._address(pointer[1], pointer[2]), size)
        parts[at] = parts[at].replace(f"{pointer[1]} {pointer[2]}", hooked)
        return line.removesuffix(rest) + ", ".join(parts)

    def _bulk(self, line: str, result: str | None, name: str, parts: list[str]) -> str:
        count = 1 if name == "memset" else 2
        pointers = [found for part in parts[:count] if (found := _POINTER.fullmatch(part))]
        if all(pointer[2] in self._unshared for pointer in pointers):
            return line
        arguments = [*(self._address(p[1], p[2]) for p in pointers), *parts[count:3]]
        call = f"call ptr @shmemtest_{name.replace('cpy', 'move')}({', '.join(arguments)})"
        return f"  {result or f'%hooked.{len(self._lines)}'} = {call}{self._debug}"
