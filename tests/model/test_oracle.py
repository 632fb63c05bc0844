"""Holds the checker against a brute-force happens-before graph, on small random programs.

A program is one interleaving of steps over two ranks of two cores, so it cannot deadlock. Each
step is a line of its own, and all programs are kernels of one source, launched in turn.
"""

import itertools
import random
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

from command import lines_of, run_program

PROGRAMS = 120
CORES = [(rank, core) for rank in range(2) for core in range(2)]
PIPES = ("S", "V", "MTE2", "MTE3")
UNIT = 1024


@dataclass
class Graph:
    """Operations have a start and an end. Two race unless one's end reaches the other's start."""

    edges: dict = field(default_factory=lambda: defaultdict(set))
    accesses: list = field(default_factory=list)
    nodes: itertools.count = field(default_factory=itertools.count)
    # Per core and pipe: the node after which new work starts, and the ends of earlier work.
    gate: dict = field(default_factory=dict)
    ends: dict = field(default_factory=lambda: defaultdict(list))

    def node(self, *after):
        new = next(self.nodes)
        for earlier in after:
            if earlier is not None:
                self.edges[earlier].add(new)
        return new

    def hold(self, core, pipe, *until):
        self.gate[core, pipe] = self.node(self.gate.get((core, pipe)), *until)

    def finished(self, core, pipe):
        return self.node(
            self.gate.get((core, "S")), self.gate.get((core, pipe)), *self.ends[core, pipe]
        )

    def operate(self, core, pipe, line, reads, writes):
        if pipe == "V":  # In order, on a 950.
            self.hold(core, pipe, *self.ends[core, pipe])
        start = self.node(self.gate.get((core, "S")), self.gate.get((core, pipe)))
        end = self.node(start)
        self.ends[core, pipe].append(end)
        self.accesses.append((line, start, end, set(reads), set(writes), core, pipe))
        return end

    def reaches(self, source, target):
        seen, stack = set(), [source]
        while stack:
            fresh = self.edges[stack.pop()] - seen
            seen |= fresh
            stack += fresh
        return target in seen

    def is_superseded(self, read, write, unit):
        """Whether a load that races with another core may be forgotten, since it is made again."""
        line, _, _, reads, _, core, pipe = read
        again = (a for a in self.accesses if a[0] > line and a[5] == core and unit in a[3])
        is_foreign = write[5] != core or write[6] == "UDMA"
        return pipe == "MTE2" and unit in reads and is_foreign and any(again)

    def races(self, with_superseded=True):
        """For each racy unit of memory, the pairs of lines that race on it."""
        found = defaultdict(set)
        for first, second in itertools.combinations(self.accesses, 2):
            shared = first[4] & (second[3] | second[4]) | second[4] & first[3]
            if (
                shared
                and not self.reaches(first[2], second[1])
                and not self.reaches(second[2], first[1])
            ):
                for unit in shared:
                    orders = (first, second), (second, first)
                    if with_superseded or not any(self.is_superseded(*o, unit) for o in orders):
                        found[unit].add(frozenset((first[0], second[0])))
        return found


class Program:
    def __init__(self, dice, lines):
        self.dice, self.lines, self.graph = dice, lines, Graph()
        self.flags = 0
        self.first_line = len(lines) + 1

    def emit(self, core, code):
        self.lines.append(f"if (who == {CORES.index(core)}) {{ {code} }}" if core else code)
        return len(self.lines)

    def span(self, space, owner):
        start, length = self.dice.randrange(3), self.dice.choice((1, 1, 2))
        return start * UNIT, length * UNIT, [(space, owner, start + n) for n in range(length)]

    def access(self, core):
        ub, size, local = self.span("ub", core)
        start = self.dice.randrange(5)
        window = [("window", core[0], start + n) for n in range(len(local))]
        tile, memory = f"Tile({ub})", f"Global(b.window + {start * UNIT})"
        pipe, code, reads, writes = self.dice.choice(
            [
                ("MTE2", f"DataCopy({tile}, {memory}, {size});", window, local),
                ("MTE3", f"DataCopy({memory}, {tile}, {size});", local, window),
                ("V", f"Duplicate({tile}, uint8_t(1), {size});", [], local),
            ]
        )
        self.graph.operate(core, pipe, self.emit(core, code), reads, writes)

    def put(self, core):
        core, peer = (core[0], 0), 1 - core[0]  # Core 0 owns the queue.
        (to, size, _), source = self.span("", None), self.dice.randrange(5)
        reads = [("window", core[0], source + n) for n in range(size // UNIT)]
        writes = [("window", peer, to // UNIT + n) for n in range(size // UNIT)]
        ends = f"b.window + {to}, b.window + {source * UNIT}"
        if self.dice.random() < 0.5:
            code = f"aclshmemx_udma_put_nbi<uint8_t, PIPE_S>({ends}, nullptr, {size}, {peer});"
            self.graph.operate(core, "UDMA", self.emit(core, code), reads, writes)
            return
        flag = f"(__gm__ uint64_t*){self.new_flag()}"
        code = f"aclshmemx_udma_put_signal_nbi({ends}, {size}, {flag}, 1, {peer});"
        landed = self.graph.operate(core, "UDMA", self.emit(core, code), reads, writes)
        waiter = peer, self.dice.randrange(2)
        self.emit(waiter, f"aclshmem_uint64_wait_until({flag}, ACLSHMEM_CMP_EQ, 1);")
        self.graph.hold(waiter, "S", landed)

    def new_flag(self):
        self.flags += 1
        return f"(b.window + {16384 + 64 * self.flags})"

    def quiet(self, core):
        core = core[0], 0
        self.emit(core, f"aclshmemx_udma_quiet({1 - core[0]});")
        self.graph.hold(core, "S", *self.graph.ends[core, "UDMA"])

    def pipe_flag(self, core):
        source, target = self.dice.sample(PIPES, 2)
        self.emit(core, f"Order<HardEvent::{source}_{target}>();")
        self.graph.hold(core, target, self.graph.finished(core, source))

    def drain(self, core):
        pipe = self.dice.choice(("ALL", "ALL", "MTE2", "MTE3"))
        self.emit(core, f"PipeBarrier<PIPE_{pipe}>();")
        finished = [self.graph.finished(core, p) for p in (PIPES if pipe == "ALL" else [pipe])]
        self.graph.hold(core, "S" if pipe == "ALL" else pipe, *finished)

    def signal(self, core):
        waiter, flag = self.dice.choice(CORES), f"(__gm__ int32_t*){self.new_flag()}"
        self.emit(core, f"aclshmemx_signal_op({flag}, 1, ACLSHMEM_SIGNAL_SET, {waiter[0]});")
        self.emit(waiter, f"aclshmem_signal_wait_until({flag}, ACLSHMEM_CMP_EQ, 1);")
        self.graph.hold(waiter, "S", self.graph.gate.get((core, "S")))

    def barrier(self, _core):
        self.emit(None, "aclshmem_barrier_all();")
        self.meet(CORES, ["S"])

    def sync_all(self, core):
        self.emit(None, f"if (who / 2 == {core[0]}) SyncAll();")
        self.meet([other for other in CORES if other[0] == core[0]], PIPES)

    def meet(self, cores, pipes):
        met = self.graph.node(
            *(self.graph.finished(core, pipe) for core in cores for pipe in pipes)
        )
        for core in cores:
            self.graph.hold(core, "S", met)

    def write(self, name):
        self.emit(None, f"VECTOR_KERNEL {name}(Buffers b) {{ const int who = Begin();")
        # Few cores at a time, or nearly every program would race between cores.
        active = self.dice.sample(CORES, self.dice.choice((1, 2, 2, 4)))
        ordering = [self.pipe_flag, self.pipe_flag, self.drain, self.drain, self.quiet]
        ordering += [self.signal, self.barrier, self.sync_all]
        for _ in range(self.dice.randint(3, 6)):
            self.dice.choice((self.access, self.access, self.put))(self.dice.choice(active))
            for _ in range(self.dice.randrange(7)):
                self.dice.choice(ordering)(self.dice.choice(active))
        self.emit(None, "if (who % 2 == 0) aclshmemx_udma_quiet(Peer()); }")
        self.last_line = len(self.lines)


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("seed", [1, 2])
def test_checker_agrees_with_brute_force(tmp_path, seed):
    dice = random.Random(seed)
    lines = [
        '#include "harness.h"',
        "__aicore__ inline int Begin() { Duplicate(Tile(), uint8_t(0), 4096);",
        "PipeBarrier<PIPE_ALL>(); return aclshmem_my_pe() * 2 + GetBlockIdx(); }",
    ]
    programs = []
    for number in range(PROGRAMS):
        programs.append(Program(dice, lines))
        programs[-1].write(f"kernel{number}")
    lines.append(
        "void Renew(Rank& r) { aclrtSynchronizeStream(r.stream); aclshmem_free(r.buffers.window);"
    )
    lines.append(
        "r.buffers.window = (GM_ADDR)aclshmem_calloc(kBufferBytes, 1); } void Run(Rank& r) {"
    )
    lines += [f"kernel{n}<<<2, nullptr, r.stream>>>(r.buffers); Renew(r);" for n in range(PROGRAMS)]
    source = tmp_path / "programs.cpp"
    source.write_text("\n".join([*lines, "}"]))

    outcome = run_program(source, "--seed", seed)

    assert {finding["kind"] for finding in outcome.findings} == {"race"}, outcome.text
    # A third location is a wait that may be to blame.
    reported = {frozenset(lines_of({"locations": f["locations"][:2]})) for f in outcome.findings}
    clean = 0
    for program in programs:
        races = program.graph.races()
        mine = {pair for pair in reported if program.first_line <= min(pair) <= program.last_line}
        text = "\n".join(lines[program.first_line - 1 : program.last_line])
        assert mine <= set().union(*races.values()), f"false alarm {mine}\n{text}"
        lasting = program.graph.races(with_superseded=False)
        assert mine or not lasting, f"missed {dict(lasting)}\n{text}"
        clean += not races
    assert PROGRAMS / 5 < clean < PROGRAMS * 4 / 5
