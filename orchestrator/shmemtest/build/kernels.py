"""Joins each kernel's stub in the host pass to its code in the device passes."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from shmemtest.build.flags import CoreKind, Flags
from shmemtest.build.instrument import leading_type, size_of
from shmemtest.build.ir import SYMBOL, Module, debug_suffix
from shmemtest.core.chips import Chip
from shmemtest.core.tools import ToolFailed

# The name that diagnostics give to the lines that instantiate launched templates.
LAUNCHED = "<launched kernels>"

_ANNOTATION = re.compile(rf"\{{ ptr ({SYMBOL}), ptr ({SYMBOL}), ptr \S+, i32 \d+, ptr (\S+) \}}")
_LAMBDA_COLUMN = re.compile(r"(:\d+):\d+(?=\))")
_ENQUEUE = "@shmemtest_enqueue_kernel"
_CUBE_WORK = re.compile(r"shmemtest5model\d+(?:mmad|fixpipe|\w+_fractals)")
_VECTOR_WORK = re.compile(
    r"shmemtest5model\d+(?:vector_|reduce|compare|select|count_up|copy_out|copy_across|udma_"
    r"|\w+_transfer|put_then_signal)"
)


@dataclass(frozen=True)
class Cores:
    """Per block."""

    cube: int
    vector: int
    # Only mixed kernels may use SyncAll and cross-core flags.
    is_mix: bool = True

    def has(self, kind: CoreKind) -> bool:
        return (self.cube if kind == "cube" else self.vector) > 0


# In the order of KernelMetaType.
_TASK_TYPES = [Cores(0, 1, False), Cores(1, 0, False)]
_TASK_TYPES += [Cores(0, 1), Cores(1, 0), Cores(1, 1), Cores(1, 2)]


@dataclass(frozen=True)
class Kernel:
    symbol: str
    # With its namespace and template arguments.
    name: str
    place: str
    # Tells apart overloads that one line defines.
    twin: int
    cores: Cores | None
    batch_mode: bool
    # How many parameters it has. Only the host's pass tells.
    arity: int

    @property
    def key(self) -> tuple[str, str, int]:
        """The same in every pass, which the symbol is not: only device passes have __gm__."""
        return _LAMBDA_COLUMN.sub(r"\1", self.name), self.place, self.twin


def _declared_cores(notes: dict[str, list[int]], place: str) -> Cores | None:
    if "mix" in notes:
        if len(notes["mix"]) != 2 or Cores(notes["mix"][0], notes["mix"][1]) not in _TASK_TYPES:
            problem = "a kernel's cores are in the ratio 0:1, 1:0, 1:1 or 1:2"
            raise ToolFailed(f"{place}: error: {problem}")
        return Cores(notes["mix"][0], notes["mix"][1])
    if "task" in notes and notes["task"][0] not in range(len(_TASK_TYPES)):
        raise ToolFailed(f"{place}: error: the 910b and the 950 have no such kernel type")
    return _TASK_TYPES[notes["task"][0]] if "task" in notes else None


def kernels_of(module: Module) -> list[Kernel]:
    notes: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for symbol, label, values in _ANNOTATION.findall(
        module.symbols.get("@llvm.global.annotations", "")
    ):
        constant = module.symbols.get(values, "")
        zeros = ["0"] * len(re.findall(r" i\d+", constant))
        numbers = re.findall(r"i\d+ (-?\d+)", constant) or zeros
        notes[symbol][module.string(label)] = [int(number) for number in numbers]
    kernels = []
    seen: dict[tuple[str, str], int] = defaultdict(int)
    for symbol, own in notes.items():
        code = module.symbols[symbol]
        scope = next((label[7:] for label in own if label.startswith("kernel ")), None)
        if scope is not None and code.startswith("define"):
            name, place = scope + module.debug_field(code, "name"), module.place(code)
            alike = _LAMBDA_COLUMN.sub(r"\1", name), place
            seen[alike] += 1
            cores, batch_mode = _declared_cores(own, place), own.get("schedmode") == [1]
            arity = code.count("@cudaSetupArgument(")
            kernels.append(Kernel(symbol, name, place, seen[alike], cores, batch_mode, arity))
    return kernels


def instantiations(kernels: list[Kernel]) -> str:
    """A device pass sees no launches, so it is told which templates the host needs."""
    pickers, uses = "", ""
    for index, kernel in enumerate(k for k in kernels if k.name[-1] == ">"):
        # Of two templates with one name and the same arguments, this takes the one that is meant.
        types = [f"T{n}" for n in range(kernel.arity)]
        header = ", ".join(f"class {name}" for name in [*types, "= void"])
        pickers += (
            f"template <{header}> void shmemtest_pick{index}(void (*)({', '.join(types)})) {{}}"
        )
        uses += f"shmemtest_pick{index}(&::{kernel.name.replace('(anonymous namespace)::', '')});\n"
    return f'\n# 1 "{LAUNCHED}"\n{pickers} void shmemtest_launched() {{ {uses} }}\n'


def with_default_cores(kernels: list[Kernel], flags: Flags, chip: Chip) -> list[Kernel]:
    """Only a kernel whose type the real compiler would infer is left without one."""
    if (
        flags.infers_kernel_type
        and not flags.only_core
        and chip.name != "950"
        and len(kernels) == 1
    ):
        return kernels
    default = {"vector": Cores(0, 1), "cube": Cores(1, 0), None: Cores(1, 2)}[flags.only_core]
    return [replace(kernel, cores=kernel.cores or default) for kernel in kernels]


def inferred(kernel: Kernel, passes: dict[CoreKind, Module]) -> Kernel:
    """By the units that its code uses. With only scalar code there is nothing to infer from."""

    def uses(kind: CoreKind, work: re.Pattern[str]) -> bool:
        roots = [own.symbol for own in kernels_of(passes[kind]) if own.key == kernel.key]
        return any(map(work.search, passes[kind].reached_from(roots)))

    cube, vector = uses("cube", _CUBE_WORK), uses("vector", _VECTOR_WORK)
    return replace(kernel, cores=Cores(1, 2) if cube == vector else Cores(int(cube), int(vector)))


class Linker:
    """The stub packs the kernel's machine-level parameters, and an entry for each kind of core
    unpacks them. All passes share one calling convention, so they agree on that list."""

    def __init__(self, host: Module, kernels: list[Kernel], unit: str) -> None:
        self._host, self._kernels, self._unit = host, kernels, unit

    def _entry(self, kernel: Kernel, kind: CoreKind) -> str:
        return f"@shmemtest.{self._unit}.{kind}.{self._kernels.index(kernel)}"

    def _copied(self, kernel: Kernel) -> list[int | None]:
        """The size of each parameter that is passed as a pointer to a copy."""
        code = self._host.symbols[kernel.symbol]
        sizes = dict(re.findall(r"@cudaSetupArgument\(ptr (\S+), i64 (\d+)", code))
        names = [parameter.split()[-1] for parameter in self._host.parameters(kernel.symbol)]
        return [int(sizes[name]) if name in sizes else None for name in names]

    def _layout(self, kernel: Kernel) -> str:
        pairs = zip(self._host.parameters(kernel.symbol), self._copied(kernel), strict=True)
        fields = [leading_type(p) if size is None else f"[{size} x i8]" for p, size in pairs]
        return f"<{{ {', '.join(fields)} }}>"

    def add_entries(self, device: Module, kind: CoreKind) -> list[str]:
        symbols = {kernel.key: kernel.symbol for kernel in kernels_of(device)}
        entries = []
        for kernel in self._kernels:
            if kernel.cores and kernel.cores.has(kind):
                symbol = symbols.get(kernel.key)
                if not symbol or len(device.parameters(symbol)) != len(self._copied(kernel)):
                    raise ToolFailed(
                        f"{kernel.place}: error: the {kind} cores' pass does not have kernel "
                        f"{kernel.name} as the host's does; do not hide or change it with #if"
                    )
                entries.append(self._entry(kernel, kind))
                device.symbols[entries[-1]] = self._unpacker(kernel, device, symbol, entries[-1])
        if entries:
            device.symbols.setdefault(*_BYTE_COPY)
        return entries

    def _unpacker(self, kernel: Kernel, device: Module, symbol: str, entry: str) -> str:
        # Weak, since one program may link two builds of the same text.
        lines = [f'define weak hidden void {entry}(ptr %all) uwtable "frame-pointer"="all" {{']
        arguments, layout = [], self._layout(kernel)
        pairs = zip(device.parameters(symbol), self._copied(kernel), strict=True)
        for n, (parameter, size) in enumerate(pairs):
            lines.append(f"  %at{n} = getelementptr {layout}, ptr %all, i32 0, i32 {n}")
            if size is None:
                lines.append(f"  %value{n} = load {leading_type(parameter)}, ptr %at{n}, align 1")
            else:
                lines.append(f"  %value{n} = alloca [{size} x i8], align 512")
                lines.append(_copy(f"%value{n}", f"%at{n}", size))
            arguments.append(f"{parameter.rpartition(' ')[0]} %value{n}")
        call = f"  call void {symbol}({', '.join(arguments)}) noinline"
        return "\n".join([*lines, call, "  ret void", "}"])

    def rewrite_stubs(self, flags: Flags) -> None:
        host = self._host
        for kernel in self._kernels:
            host.symbols[kernel.symbol] = self._packer(kernel, flags)
        host.symbols.setdefault(*_BYTE_COPY)
        host.symbols[_ENQUEUE] = f"declare void {_ENQUEUE}(...)"

    def _packer(self, kernel: Kernel, flags: Flags) -> str:
        host, cores, layout = self._host, kernel.cores, self._layout(kernel)
        assert cores
        head, _, body = host.symbols[kernel.symbol].partition("\n")
        lines = [head, f"  %all = alloca {layout}, align 16"]
        pairs = zip(host.parameters(kernel.symbol), self._copied(kernel), strict=True)
        for n, (parameter, size) in enumerate(pairs):
            value = parameter.split()[-1]
            lines.append(f"  %at{n} = getelementptr {layout}, ptr %all, i32 0, i32 {n}")
            store = f"  store {leading_type(parameter)} {value}, ptr %at{n}, align 1"
            lines.append(store if size is None else _copy(f"%at{n}", value, size))

        name = kernel.name.partition("<")[0].rpartition("::")[2]
        label = f"{self._entry(kernel, 'vector')}.name"
        host.symbols[label] = f'{label} = private constant [{len(name) + 1} x i8] c"{name}\\00"'
        numbers = (cores.cube, cores.vector, cores.is_mix, kernel.batch_mode, flags.sets_ffts)
        arguments = [f"ptr {label}", *(f"i32 {int(number)}" for number in numbers)]
        kind: CoreKind
        for kind in ("vector", "cube"):
            entry = self._entry(kernel, kind)
            arguments.append(f"ptr {entry}" if cores.has(kind) else "ptr null")
            if cores.has(kind):
                host.symbols[entry] = f"declare hidden void {entry}(ptr)"
        arguments += ["ptr %all", size_of(layout), f"i32 {int(flags.auto_sync)}"]
        call = f"  call void {_ENQUEUE}({', '.join(arguments)}){debug_suffix(body)}"
        return "\n".join([*lines, call, "  ret void", "}"])


_BYTE_COPY = ("@llvm.memcpy.p0.p0.i64", "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")


def _copy(to: str, source: str, size: int) -> str:
    return f"  call void {_BYTE_COPY[0]}(ptr {to}, ptr {source}, i64 {size}, i1 false)"
