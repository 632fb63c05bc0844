"""Operators whose output is made of copies or reductions of slices of the inputs."""

from abc import abstractmethod

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import REDUCTIONS, Array
from shmemtest.operators.contract import Mismatch, Operator
from shmemtest.verify.inputs import Inputs
from shmemtest.verify.provenance import Tracer
from shmemtest.verify.reference import Block, find_wrong


def _fault_in(block: Block, case: Case) -> str | None:
    if block.count < 0:
        return f"has {block.count} elements"
    if block.count and not block.sources:
        return "has no source"
    if len(block.sources) > 1 and not case.reduce:
        return "has several sources, but the operator has no reductions"
    strangers = (rank for rank in block.sources if not 0 <= rank < case.ranks)
    return next((f"comes from rank {rank}, of {case.ranks} ranks" for rank in strangers), None)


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

    def make_input(self, case: Case, seed: int, iteration: int, rank: int) -> Array:
        values = np.empty(self.input_count(case, rank), case.element.numpy)
        for start, chunk in Inputs(case, seed, iteration).chunks(rank, len(values)):
            values[start : start + len(chunk)] = chunk
        return values.view(np.uint8)

    def check_output(
        self, case: Case, seed: int, iteration: int, rank: int, output: Array, shared: bool
    ) -> Mismatch | None:
        values = output.view(case.element.numpy)
        inputs = Inputs(case, seed, iteration)
        blocks = self.output_blocks(case, rank)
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
    reductions = REDUCTIONS
