"""Operators whose output is made of copies or reductions of slices of the inputs."""

from abc import abstractmethod

import numpy as np

from shmemtest.core.cases import SPECIAL_INPUTS, Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import MOVE_ONLY_DTYPES, Array
from shmemtest.operators.contract import Gap, Mismatch, Operator, Put, Region
from shmemtest.verify.data_files import read_input
from shmemtest.verify.inputs import MAX_EXACT_RANKS, GivenInputs, Inputs
from shmemtest.verify.provenance import Tracer
from shmemtest.verify.reference import Block, expected_pieces, find_wrong
from shmemtest.verify.special import SpecialInputs
from shmemtest.verify.tolerance import judge_closeness


def _fault_in(block: Block, case: Case) -> str | None:
    if block.count < 0:
        return f"has {block.count} elements"
    if block.count and not block.sources:
        return "has no source"
    if len(block.sources) > 1 and not case.reduce:
        return "has several sources, but the operator has no reductions"
    strangers = (rank for rank in block.sources if not 0 <= rank < case.ranks)
    return next((f"comes from rank {rank}, of {case.ranks} ranks" for rank in strangers), None)


def _generated(case: Case, seed: int, iteration: int) -> Inputs:
    return (SpecialInputs if case.inputs == SPECIAL_INPUTS else Inputs)(case, seed, iteration)


class Collective(Operator):
    @abstractmethod
    def input_count(self, case: Case, rank: int) -> int:
        """The elements in the rank's input."""

    @abstractmethod
    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        """The rank's output, from first element to last."""

    def input_bytes(self, case: Case, rank: int) -> int:
        return self.input_count(case, rank) * case.element.size

    def output_bytes(self, case: Case, rank: int) -> int:
        blocks = self.output_blocks(case, rank)
        if not isinstance(blocks, list | tuple):
            raise ValueError(f"output_blocks returns a {type(blocks).__name__}, not a list")
        for block in blocks:
            if fault := _fault_in(block, case):
                raise ValueError(f"output_blocks: {block.label} {fault}")
        return sum(block.count for block in blocks) * case.element.size

    def blocks_put_directly(self, case: Case, rank: int) -> list[Region]:
        """The `output_layout` in which each block that copies a peer's input is one put."""
        size, offset = case.element.size, 0
        regions: list[Region] = []
        for block in self.output_blocks(case, rank):
            if len(block.sources) == 1 and rank not in block.sources:
                ((source, start),) = block.sources.items()
                regions.append(Put(offset, block.count * size, source, start * size))
            else:
                regions.append(Gap(offset, block.count * size, "written by this rank"))
            offset += block.count * size
        return regions

    def features(self) -> set[str]:
        if type(self).check_output is not Collective.check_output:
            return super().features()
        special = ["special"] if type(self).make_input is Collective.make_input else []
        return {*super().features(), "data", "tolerance", *special}

    def lacks(self, case: Case, chip: Chip) -> str | None:
        if case.reduce and case.dtype in MOVE_ONLY_DTYPES:
            return f"{case.dtype} can be moved, but not reduced"
        if case.reduce == "avg" and not case.element.is_float:
            return f"avg takes floats, not {case.dtype}"
        if case.reduce == "sum" and case.dtype == "int8" and case.ranks > MAX_EXACT_RANKS:
            return f"an int8 sum over more than {MAX_EXACT_RANKS} ranks could overflow"
        return super().lacks(case, chip)

    def make_input(self, case: Case, seed: int, iteration: int, rank: int) -> Array:
        values = np.empty(self.input_count(case, rank), case.element.numpy)
        for start, chunk in _generated(case, seed, iteration).chunks(rank, len(values)):
            values[start : start + len(chunk)] = chunk
        return values.view(np.uint8)

    def _inputs(self, case: Case, seed: int, iteration: int) -> Inputs:
        """The reference follows whatever the ranks were given."""
        if case.input_files:
            return GivenInputs(case, seed, iteration, lambda _, rank: read_input(self, case, rank))
        if type(self).make_input is not Collective.make_input:
            return GivenInputs(
                case, seed, iteration, lambda when, rank: self.make_input(case, seed, when, rank)
            )
        return _generated(case, seed, iteration)

    def check_output(
        self, case: Case, seed: int, iteration: int, rank: int, output: Array, shared: bool
    ) -> Mismatch | None:
        values = output.view(case.element.numpy)
        inputs = self._inputs(case, seed, iteration)
        blocks = self.output_blocks(case, rank)
        if case.has_tolerance:
            return judge_closeness(case, rank, expected_pieces(inputs, blocks, values))
        everything = range(len(values))
        if shared:
            share = -(-len(values) // case.ranks)
            if not find_wrong(inputs, blocks, values, everything[rank * share :][:share]):
                return None
        wrong = find_wrong(inputs, blocks, values, everything)
        if not wrong:
            return None
        tracer = Tracer(
            inputs,
            [self.input_count(case, peer) for peer in range(case.ranks)],
            [self.output_blocks(case, peer) for peer in range(case.ranks)],
        )
        return tracer.explain(rank, values, wrong)


class Reducing(Collective):
    dtypes = ("fp32", "fp16", "bf16", "int8", "int32", "int64")
    # A kernel that also takes "avg" says so.
    reductions: tuple[str, ...] = ("sum", "prod", "min", "max")
