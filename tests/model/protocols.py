"""Random flag protocols, and whether any order of arrival lets their reader see old data.

Two cores of rank 0 fill slots of a zeroed window with ones. A core of either rank waits on some
slots and fetches others. The verdict comes from trying every order in which the units can arrive,
with none of the checker's clocks or probes.
"""

from dataclasses import dataclass, field
from functools import cache

SLOT = 128
SLOTS = 12
UNIT = 512

PRELUDE = r"""#include "harness.h"
#define LOAD(first, count) \
    DataCopy(Tile<float>(), Global<float>(from + first * 128), count * 32); DRAIN
#define USE(count) DataCopy(Global<float>(b.output), Tile<float>(), count * 32); DRAIN
#define DRAIN PipeBarrier<PIPE_ALL>();
#define SEEN(slot) (Tile<float>().GetValue((slot) * 32) != 0)
#define PEEK(slot) \
    (FlushLine(Global(from + slot * 128)), *(volatile __gm__ int*)(from + slot * 128) != 0)
#define TEST(slot) aclshmem_int32_test((__gm__ int32_t*)(from + slot * 128), ACLSHMEM_CMP_NE, 0)
#define SUM(count) (ReduceSum(Tile<float>(8192), Tile<float>(), Tile<float>(12288), count * 32), \
    PipeBarrier<PIPE_ALL>(), Tile<float>(8192).GetValue(0))
#define COPY(first, count) DataCopy(Global<float>(to + first * 128), Tile<float>(), count * 32);
#define PUT(first, count) aclshmemx_udma_put_nbi<uint8_t, PIPE_S>( \
    b.window + first * 128, b.input, nullptr, count * 128, 1);
#define BEGIN(reader) const int who = aclshmem_my_pe() * 3 + GetBlockIdx(); bool done; \
    GM_ADDR from = b.window; GM_ADDR to = (GM_ADDR)aclshmem_ptr(b.window, reader / 3); \
    Duplicate(Tile<float>(), 1.0f, 1024); DRAIN \
    if (who == 0) { DataCopy(Global<float>(b.input), Tile<float>(), 1024); DRAIN }
""".splitlines()


@dataclass(frozen=True)
class Unit:
    slots: frozenset
    # The units that its writer had seen complete before it began.
    after: frozenset


@dataclass(frozen=True)
class Step:
    slots: tuple
    # Nothing, for a fetch. A wait reads again until these slots are full.
    checked: tuple = ()
    is_used: bool = False
    # What a wait does when it runs out of tries: "", "leave" or "go on".
    gives_up: str = ""
    # A scalar look reads only the first word of its slot.
    is_copy: bool = True


@dataclass
class Protocol:
    dice: object
    units: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    lines: list = field(default_factory=list)

    def __post_init__(self):
        self.reader = self.dice.choice((2, 3, 3, 4))
        self.write_slots()
        self.lines.append(f"if (who != {self.reader}) return;")
        for _ in range(self.dice.choice((1, 1, 2, 3))):
            if self.dice.random() < 0.15:
                self.fetch(self.pick_written(), is_used=self.dice.random() < 0.3)
            self.wait()
        for _ in range(self.dice.choice((0, 1, 1, 2))):
            self.fetch(self.pick_written(), is_used=True)

    def write_slots(self):
        ranges, first = [], self.dice.randrange(3)
        while first < SLOTS and len(ranges) < 4:
            count = min(self.dice.choice((1, 1, 2, 4, 6)), SLOTS - first)
            ranges.append((first, count))
            first += count + self.dice.choice((0, 0, 1))
        self.dice.shuffle(ranges)
        self.writes = [range(first, first + count) for first, count in ranges]
        writers = self.dice.choice(((0,), (0,), (0, 1)))
        pending = {(core, engine): set() for core in (0, 1) for engine in ("COPY", "PUT")}
        complete = {0: set(), 1: set()}
        for first, count in ranges:
            core = self.dice.choice(writers)
            engine = self.dice.choice(("COPY", "PUT")) if core == 0 and self.reader > 2 else "COPY"
            for block in sorted({slot * SLOT // UNIT for slot in range(first, first + count)}):
                slots = {s for s in range(first, first + count) if s * SLOT // UNIT == block}
                pending[core, engine].add(len(self.units))
                self.units.append(Unit(frozenset(slots), frozenset(complete[core])))
            code = f"{engine}({first}, {count})"
            if self.dice.random() < 0.75:
                complete[core] |= pending[core, engine]
                code += " DRAIN" if engine == "COPY" else " aclshmemx_udma_quiet(1);"
            self.lines.append(f"if (who == {core}) {{ {code} }}")
        self.lines.append("if (who == 0) aclshmemx_udma_quiet(1);")

    def pick_written(self):
        write = self.dice.choice(self.writes)
        first = self.dice.choice((write[0], self.dice.choice(write)))
        return tuple(range(first, self.dice.choice((first, write[-1])) + 1))

    def fetch(self, slots, is_used):
        self.steps.append(Step(slots, is_used=is_used))
        use = f" USE({len(slots)})" if is_used else ""
        self.lines.append(f"LOAD({slots[0]}, {len(slots)}){use}")

    def wait(self):
        # The last write is the likeliest flag.
        flag = self.dice.choice(self.dice.choice([*self.writes, *self.writes[-1:] * 4]))
        style = self.dice.choice(("PEEK", "TEST", "SEEN", "SEEN", "SEEN", "SUM"))
        slots = checked = (flag,)
        if style in ("SEEN", "SUM"):
            reach = self.dice.choice((0, 0, 1, 2, 5))
            slots = tuple(range(max(0, flag - reach), flag + 1))
            written = [slot for slot in slots if any(slot in write for write in self.writes)]
            odds = 1 if style == "SUM" else self.dice.choice((0, 0.5, 1))
            checked = tuple(s for s in written if s == flag or self.dice.random() < odds)
        load = f"LOAD({slots[0]}, {len(slots)})"
        look = {
            "SEEN": f"{load} done = {' && '.join(f'SEEN({s - slots[0]})' for s in checked)};",
            "SUM": f"{load} done = SUM({len(slots)}) == {len(checked) * 32}; DRAIN",
        }.get(style, f"done = {style}({flag});")
        gives_up = self.dice.choice(("", "", "", "leave", "leave", "go on"))
        limit = f" && tries < {self.dice.choice((12, 40, 300))}" if gives_up else ""
        step = "++tries" if gives_up else ""
        code = f"done = false; for (int tries = 0; !done{limit}; {step}) {{ {look} }}"
        if gives_up == "leave":
            code += " if (!done) return;"
        is_copy = style in ("SEEN", "SUM")
        is_used = is_copy and self.dice.random() < 0.4
        self.steps.append(Step(slots, checked, is_used, gives_up, is_copy))
        self.lines.append(code + (f" USE({len(slots)})" if is_used else ""))

    def source(self, name):
        return [f"VECTOR_KERNEL {name}(Buffers b) {{ BEGIN({self.reader})", *self.lines, "}"]

    def can_go_wrong(self):
        @cache
        def later(arrived):
            """Every set of units that may have arrived by some later time."""
            ready = (n for n, unit in enumerate(self.units) if unit.after <= arrived)
            return frozenset({arrived}).union(
                *(later(arrived | {n}) for n in ready if n not in arrived)
            )

        @cache
        def goes_wrong(index, arrived):
            if index == len(self.steps):
                return False
            step = self.steps[index]
            copies = (other for other in self.steps[index + 1 :] if other.is_copy)
            read_again = {slot for other in copies for slot in other.slots}
            counts = {
                s for s in step.slots if step.is_used or s not in {*read_again, *step.checked}
            }
            # A copy takes each unit at a moment of its own, between its start and its end.
            for end in later(arrived):
                if not any(self.is_old(slot, end) for slot in step.checked):
                    needed = {n for n in end if self.units[n].slots & set(step.checked)}
                    stale = any(self.is_old(slot, arrived | needed) for slot in counts)
                elif step.gives_up == "go on":
                    stale = any(self.is_old(slot, arrived) for slot in counts)
                else:
                    continue
                if stale or goes_wrong(index + 1, end):
                    return True
            return False

        return goes_wrong(0, frozenset())

    def is_old(self, slot, arrived):
        return any(slot in unit.slots for n, unit in enumerate(self.units) if n not in arrived)
