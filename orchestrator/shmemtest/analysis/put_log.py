"""Feeds the model's record of each put to the audit, in terms of the harness's buffers."""

from collections.abc import Sequence

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.outside_call import blame_the_kernel
from shmemtest.core.cases import Case
from shmemtest.core.results import Finding
from shmemtest.operators.loader import layout_check, load_operator
from shmemtest.protocol.journal import Put
from shmemtest.protocol.orders import Allocated, Buffer
from shmemtest.verify.planned_puts import SeenPut
from shmemtest.verify.puts import PutAudit

# What else the model finds when a put goes to the wrong place.
_SIGNS_OF_A_STRAY_PUT = {"overlapping-writes", "never-written", "global-bounds", "not-symmetric"}
_OWN_LAYOUT = 'if the kernel has a layout of its own, set LAYOUT_CHECK = "off" in spec.py'


def _nearest(buffers: Sequence[Buffer], address: int) -> Buffer:
    for buffer in buffers:
        if 0 <= address - buffer.address < buffer.bytes:
            return buffer
    return min(
        buffers, key=lambda b: max(b.address - address, address - b.address - b.bytes + 1, 0)
    )


class PutLog:
    def __init__(self, case: Case, evidence: Evidence) -> None:
        operator = load_operator(case.folder)
        rounds = operator.rounds(case)
        self._audit = None if rounds is None else PutAudit(operator, case, rounds)
        self._op, self._is_symmetric = case.op, case.symmetric
        self._is_hint = layout_check(case.folder) == "hint"
        self._calls = case.iteration_count
        self._evidence = evidence
        self._buffers: dict[int, Allocated] = {}
        # The journal and the ranks' messages come by different ways, in no fixed order.
        self._early: list[Put] = []
        evidence.listen(Put, self._see)
        if case.symmetric:
            evidence.reword = blame_the_kernel

    def name_buffers(self, rank: int, buffers: Allocated) -> None:
        self._buffers[rank] = buffers
        self._evidence.spelling.buffer_names |= {
            buffer.address: buffer.name for buffer in (buffers.window, *buffers.others)
        }
        early, self._early = self._early, []
        for record in early:
            self._see(record)

    def _see(self, record: Put) -> None:
        buffers = self._buffers.get(record.rank)
        if buffers is None:
            self._early.append(record)
        elif self._audit:
            every = (buffers.window, *buffers.others)
            source = _nearest(every, record.source)
            target = _nearest(every, record.target) if self._is_symmetric else buffers.window
            offset = record.target - target.address
            # An address far from the buffer is not an offset into it; the model reports those.
            if abs(offset) < 1 << 35:
                self._audit.see(
                    SeenPut(
                        record.rank,
                        record.peer,
                        offset,
                        record.bytes,
                        source.name,
                        record.source - source.address,
                        record.place,
                        target.name,
                    )
                )

    def _could_explain_failure(self, wrong_output: bool) -> bool:
        errors = {f.rule for f in self._evidence.findings() if f.severity == "error"}
        return bool(wrong_output or errors) and errors <= _SIGNS_OF_A_STRAY_PUT

    def finish(self, completed: bool, wrong_output: bool) -> None:
        faults = self._audit.faults(self._calls if completed else 0) if self._audit else []
        if faults and self._is_hint and not self._could_explain_failure(wrong_output):
            self._evidence.notes.append(
                f"{self._op}'s puts do not follow the layout in its spec.py, "
                "so they got bounds and output checks only"
            )
            return
        for fault in faults:
            locations = self._evidence.spelling.locate(fault.place) if fault.place else []
            finding = Finding(
                "wrong-offset",
                fault.rule,
                fault.message,
                locations=locations,
                fix=f"{fault.fix}\n{_OWN_LAYOUT}",
                count=fault.count,
                window=fault.window,
            )
            self._evidence.add(finding, first=fault.place is not None)
