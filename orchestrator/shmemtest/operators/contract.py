"""What the orchestrator needs to know about any operator."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from shmemtest.core.axes import Axis, Value, shared_axes
from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import DTYPES, MOVE_ONLY_DTYPES, Array, DType
from shmemtest.core.results import Kind

# What an operator may list in `supports`, and how a message names a case that needs it.
FEATURES = {
    "in_place": "running in place",
    "symmetric": "symmetric buffers",
    "teams": "teams",
    "special": "special inputs",
    "data": "input files without a golden",
    "tolerance": "a tolerance without a golden",
}


@dataclass(frozen=True)
class Put:
    """Bytes that another rank sends into this rank's window, or into its symmetric output."""

    offset: int
    bytes: int
    source_rank: int
    source_offset: int
    source_buffer: Literal["input", "output", "window"] = "input"
    # What reports call these bytes.
    label: str = "block"


@dataclass(frozen=True)
class Gap:
    """Bytes of the window or the output that no peer writes, on purpose."""

    offset: int
    bytes: int
    reason: str


Region = Put | Gap


@dataclass(frozen=True)
class Mismatch:
    """What is wrong with one rank's output."""

    kind: Kind
    rule: str
    message: str
    wrong_elements: int = 1


class Operator(ABC):
    dtypes: tuple[str, ...] = tuple(name for name in DTYPES if name not in MOVE_ONLY_DTYPES)
    reductions: tuple[str, ...] = ()
    # "count", the names of shared axes, and axes of its own. A case has no others.
    axes: tuple[str | Axis, ...] = ("count",)
    # Names from FEATURES. A case that needs another one is skipped.
    supports: tuple[str, ...] = ()
    # Promises identical bits everywhere, which is checked, and lets ranks share the checking.
    same_on_every_rank = False

    @abstractmethod
    def input_bytes(self, case: Case, rank: int) -> int: ...

    @abstractmethod
    def output_bytes(self, case: Case, rank: int) -> int: ...

    @abstractmethod
    def make_input(self, case: Case, seed: int, iteration: int, rank: int) -> Array:
        """Return the rank's input, as bytes."""

    @abstractmethod
    def check_output(
        self, case: Case, seed: int, iteration: int, rank: int, output: Array, shared: bool
    ) -> Mismatch | None:
        """Judge the output's bytes. With `shared`, all ranks hold these, and may split the work."""

    def output_type(self, case: Case) -> DType:
        return case.element

    def in_place_offsets(self, case: Case, rank: int) -> tuple[int, int]:
        """The bytes at which the input and the output start, in the buffer that they share."""
        return 0, 0

    def window_bytes(self, case: Case) -> int:
        """The symmetric memory that each rank needs."""
        return case.window_limit

    def rounds(self, case: Case) -> int | None:
        """How often one call fills the window. None declares no layout."""
        return None

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        """Account for every byte of the rank's window in one round."""
        raise NotImplementedError("an operator that has rounds() needs layout() too")

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        """With symmetric buffers, account for every byte of the output. None: no put goes there."""
        return None

    def lacks(self, case: Case, chip: Chip) -> str | None:
        """Why the chip cannot run the case, if it cannot."""
        if case.element.name in chip.missing_dtypes or (
            case.reduce and case.dtype in chip.move_only_dtypes
        ):
            return f"the {chip.name} has no {case.dtype}{' arithmetic' if case.reduce else ''}"
        if "root" in self.axes and root_of(case) >= case.ranks:
            return f"{case.ranks} ranks have no root {root_of(case)}"
        if case.core_count > chip.vector_cores:
            return (
                f"the {chip.soc} has {chip.vector_cores} vector cores, not {case.core_count}; "
                "lower --cores, or name a larger part with --chip"
            )
        return None

    def parameters(self, case: Case, chip: Chip) -> list[int]:
        """Unsigned numbers for the launch, such as a tiling. It gets them in `Call::parameters`."""
        return []

    def bus_factor(self, ranks: int) -> float:
        """Bus bandwidth over algorithm bandwidth, as nccl-tests defines them."""
        return (ranks - 1) / ranks

    def flops(self, case: Case) -> int:
        """The floating-point operations that one rank does in a call, if they are the point."""
        return 0

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        """Do the same job with mpi4py, for comparison."""
        raise NotImplementedError("this operator has no counterpart in MPI")

    def takes(self, name: str) -> bool:
        if name in ("count", "size"):
            return "count" in self.axes or "size" in self.axes
        return name in own_axes(self)

    def features(self) -> set[str]:
        """What it declares in `supports`, and what its base class gives it."""
        return set(self.supports)


def root_of(case: Case) -> int:
    """Without `root` it follows from the count, so that a list of counts tries several."""
    root: int | None = case.axis("root")
    return case.count % case.ranks if root is None else root


def own_axes(operator: Operator) -> dict[str, Axis]:
    """Shared axes come first and in one order, so that the ids do not depend on the listing."""
    shared = {name: axis for name, axis in shared_axes().items() if name in operator.axes}
    return shared | {axis.name: axis for axis in operator.axes if isinstance(axis, Axis)}


def fitted(case: Case, operator: Operator, given: Mapping[str, Value]) -> Case:
    """The case with a value for each of the operator's axes, and with no setting that it lacks."""
    axes = own_axes(operator)
    values = {name: given.get(name, axis.default) for name, axis in axes.items()}
    count, sized_by = case.count if operator.takes("count") else 0, None
    for name, axis in axes.items():
        if axis.count and values[name] is not None:
            count, sized_by = axis.count(values[name]), name
    reduction = (case.reduce or operator.reductions[0]) if operator.reductions else None
    return replace(
        case, count=count, reduce=reduction, axes=tuple(values.items()), sized_by=sized_by
    )
