"""The user's own inputs and goldens: for each rank, a .npy file or a file of raw bytes."""

from pathlib import Path

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array, DType
from shmemtest.core.errors import UsageError
from shmemtest.operators.contract import Mismatch, Operator
from shmemtest.verify.inputs import CHUNK_ELEMENTS, is_poison
from shmemtest.verify.tolerance import judge_closeness

_NPY_MAGIC = b"\x93NUMPY"


def _mapped(path: Path) -> Array:
    try:
        with path.open("rb") as file:
            start = file.read(len(_NPY_MAGIC))
        if start == _NPY_MAGIC:
            array: Array = np.load(path, mmap_mode="r")
            return np.asarray(array, array.dtype.newbyteorder("=")).ravel()
        if path.suffix.lower() in (".npy", ".npz", ".pt", ".txt", ".csv"):
            raise UsageError(f"{path} is not an array; write it with numpy.save or tofile")
        return np.asarray(np.memmap(path, np.uint8, "r")) if start else np.empty(0, np.uint8)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error


def _read(path: Path, element: DType, size: int, what: str, may_be_wider: bool = False) -> Array:
    """Return `size` bytes' worth of elements."""
    if not size and not path.exists():
        return np.empty(0, element.numpy)
    values = _mapped(path)
    held = values.dtype
    # NumPy has no bf16 or fp8 of its own, so their files hold bits.
    lacks_type = element.is_float and element.numpy not in ("f2", "f4", "f8")
    is_bits = lacks_type and held.kind in "Vui" and held.itemsize == element.size
    is_wider = may_be_wider and element.is_float and held.kind == "f"
    is_wider = is_wider and held.itemsize > element.size
    if not (held in (element.numpy, np.uint8) or is_bits or is_wider):
        raise UsageError(f"{path} holds {held.name}, but {what} is {element.name}")
    given = len(values) * element.size if is_wider else values.nbytes
    if given != size:
        raise UsageError(
            f"{path} holds {given / element.size:.15g} elements of {element.name}, "
            f"but {what} has {size // element.size}; set the case's size to match"
        )
    return values if is_wider else values.view(element.numpy)


def read_input(operator: Operator, case: Case, rank: int) -> Array:
    path = case.file_of(case.input_files or "", rank)
    what = f"rank {case.world_rank(rank)}'s input"
    return _read(path, case.element, operator.input_bytes(case, rank), what).view(np.uint8)


def _read_golden(operator: Operator, case: Case, rank: int) -> Array:
    path = case.file_of(case.golden or "", rank)
    what = f"rank {case.world_rank(rank)}'s output"
    size = operator.output_bytes(case, rank)
    return _read(path, operator.output_type(case), size, what, may_be_wider=True)


def check_files(operator: Operator, case: Case) -> None:
    """Refuse a file of the wrong type or size before anything is built."""
    for rank in range(case.ranks):
        read_input(operator, *case.team_of(rank))
        if case.golden:
            _read_golden(operator, *case.team_of(rank))


def judge_by_golden(operator: Operator, case: Case, rank: int, output: Array) -> Mismatch | None:
    """Without a tolerance the bits must be the same, except that any NaN matches any other."""
    element = operator.output_type(case)
    actual, golden = output.view(element.numpy), _read_golden(operator, case, rank)
    if case.has_tolerance:
        parts = (slice(at, at + CHUNK_ELEMENTS) for at in range(0, len(actual), CHUNK_ELEMENTS))
        return judge_closeness(case, rank, ((actual[part], golden[part]) for part in parts))
    with np.errstate(all="ignore"):
        golden = golden.astype(element.numpy, copy=False)
        both_nan = (actual != actual) & (golden != golden) & ~is_poison(actual)
    wrong = (actual.view(f"u{element.size}") != golden.view(f"u{element.size}")) & ~both_nan
    if not wrong.any():
        return None
    at, count = int(wrong.argmax()), int(wrong.sum())
    found = "was never written, and should be" if is_poison(actual[at:][:1])[0] else None
    message = (
        f"rank {rank}'s output differs from {case.file_of(case.golden or '', rank).name}: "
        f"element {at} {found or f'is {actual[at]}, not'} {golden[at]}\n"
        f"{count} of {len(actual)} are wrong; without rtol or atol the bits must be the same"
    )
    return Mismatch("wrong-value", "output-golden", message, count)
