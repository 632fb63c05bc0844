"""What the orchestrator needs to know about any operator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import DTYPES, Array
from shmemtest.core.results import Kind


@dataclass(frozen=True)
class Put:
    """Bytes that another rank sends into this rank's window."""

    offset: int
    bytes: int
    source_rank: int
    source_offset: int
    source_buffer: Literal["input", "output", "window"] = "input"
    # What reports call these bytes.
    label: str = "block"


@dataclass(frozen=True)
class Gap:
    """Bytes of the window that a round leaves alone, on purpose."""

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
    dtypes: tuple[str, ...] = tuple(DTYPES)
    reductions: tuple[str, ...] = ()
    # Which it takes of count, shape, out_dtype, tile, ring and blocks. A case has no others.
    axes: tuple[str, ...] = ("count",)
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

    def window_bytes(self, case: Case) -> int:
        """The symmetric memory that each rank needs."""
        return case.window_limit

    def rounds(self, case: Case) -> int | None:
        """How often one call fills the window. None declares no layout."""
        return None

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        """Account for every byte of the rank's window in one round."""
        raise NotImplementedError("an operator that has rounds() needs layout() too")

    def lacks(self, case: Case, chip: Chip) -> str | None:
        """Why the chip cannot run the case, if it cannot."""
        if case.element.name in chip.missing_dtypes or (
            case.reduce and case.dtype in chip.move_only_dtypes
        ):
            return f"the {chip.name} has no {case.dtype}{' arithmetic' if case.reduce else ''}"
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
