"""Facts about each chip: the one table that the lint, the planners and the model read."""

import re
from dataclasses import dataclass, replace

from shmemtest.core.errors import UsageError, unknown_name

KIB = 1024

# The same on every chip.
EVENT_IDS = 8
RESERVED_EVENT_IDS = (6, 7)
CROSS_CORE_FLAG_IDS = 16
RESERVED_CROSS_CORE_FLAG_IDS = (11, 12, 13, 14)
QUEUE_BUFFERS_PER_POSITION = 8
SHMEM_MAX_VECTOR_CORES = 48
SHMEM_MAX_HEAP_BYTES = 40 * KIB**3


@dataclass(frozen=True)
class Chip:
    name: str
    npu_arch: int
    # The architecture's name for compilers that predate --npu-arch.
    legacy_arch: str
    # The part, as aclrtGetSocName gives it. A family's own entry is its smallest full-size part,
    # so that what passes there also fits the larger ones.
    soc: str
    cube_cores: int
    vector_cores: int
    # What a kernel may take of UB, and how much of the top of that some vector calls overwrite.
    ub_bytes: int
    ub_scratch_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    bias_table_bytes: int
    fixpipe_table_bytes: int
    buffers_per_pipe: int
    max_pad_block_count: int
    has_udma: bool
    vector_pipe_in_order: bool
    # Whether CrossCoreWaitFlag stalls only the pipe that it names.
    cross_core_wait_is_per_pipe: bool
    # The edges needed before and after a read of L0C.
    l0c_read_edges: tuple[str, str]
    # Ascend C and SHMEM calls that the chip lacks; a trailing * matches any ending.
    missing_apis: tuple[str, ...]
    missing_dtypes: tuple[str, ...] = ()
    # Types that the vector unit cannot compute with.
    move_only_dtypes: tuple[str, ...] = ()

    @property
    def option(self) -> str:
        """What --chip takes for this very part."""
        if self == CHIPS[self.name]:
            return self.name
        return self.soc if self == find_chip(self.soc) else f"{self.soc}:{self.vector_cores}"


_ONLY_ON_950 = (
    "aclshmemx_udma_*",
    "MmadMx",
    "LoadData2DParamsV2",
    "LoadData2DMxParams",
    "LoadDataWithStride",
    "AllocMutexID",
    "ReleaseMutexID",
    "asc_vf_call",
)

CHIPS = {
    chip.name: chip
    for chip in (
        Chip(
            name="950",
            npu_arch=3510,
            legacy_arch="dav-c310",
            soc="Ascend950PR_9579",
            cube_cores=28,
            vector_cores=56,
            ub_bytes=248 * KIB,
            ub_scratch_bytes=0,
            l1_bytes=512 * KIB,
            l0a_bytes=64 * KIB,
            l0b_bytes=64 * KIB,
            l0c_bytes=256 * KIB,
            bias_table_bytes=4 * KIB,
            fixpipe_table_bytes=16 * KIB,
            buffers_per_pipe=63,
            max_pad_block_count=65535,
            has_udma=True,
            vector_pipe_in_order=True,
            cross_core_wait_is_per_pipe=True,
            l0c_read_edges=("M_FIX", "FIX_M"),
            missing_apis=("MmadWithSparse", "LoadDataWithSparse", "LoadDataUnzip"),
        ),
        Chip(
            name="910b",
            missing_dtypes=("fp8_e4m3", "fp8_e5m2"),
            move_only_dtypes=("int64",),
            npu_arch=2201,
            legacy_arch="dav-c220",
            soc="Ascend910B3",
            cube_cores=20,
            vector_cores=40,
            ub_bytes=192 * KIB,
            ub_scratch_bytes=8 * KIB,
            l1_bytes=512 * KIB,
            l0a_bytes=64 * KIB,
            l0b_bytes=64 * KIB,
            l0c_bytes=128 * KIB,
            bias_table_bytes=1 * KIB,
            fixpipe_table_bytes=7 * KIB,
            buffers_per_pipe=64,
            max_pad_block_count=4095,
            has_udma=False,
            vector_pipe_in_order=False,
            cross_core_wait_is_per_pipe=False,
            l0c_read_edges=("M_FIX", "FIX_M"),
            missing_apis=(*_ONLY_ON_950, "LoadDataUnzip"),
        ),
        Chip(
            name="310p",
            npu_arch=2002,
            legacy_arch="dav-m200",
            soc="Ascend310P3",
            cube_cores=8,
            vector_cores=8,
            ub_bytes=256 * KIB,
            ub_scratch_bytes=8 * KIB,
            l1_bytes=1024 * KIB,
            l0a_bytes=64 * KIB,
            l0b_bytes=64 * KIB,
            l0c_bytes=256 * KIB,
            bias_table_bytes=0,
            fixpipe_table_bytes=0,
            buffers_per_pipe=64,
            max_pad_block_count=0,
            has_udma=False,
            vector_pipe_in_order=False,
            cross_core_wait_is_per_pipe=False,
            l0c_read_edges=("M_V", "V_M"),
            missing_apis=(
                *_ONLY_ON_950,
                "MmadWithSparse",
                "LoadDataWithSparse",
                "LoadDataWithTranspose",
                "ReadGmByPassDCache",
                "WriteGmByPassDCache",
                "SetAtomicMax",
                "SetAtomicMin",
                "Fixpipe",
                "DataCopyPad",
                "CrossCoreSetFlag",
                "CrossCoreWaitFlag",
            ),
        ),
    )
}
DEFAULT_CHIP = "950"

# Cube cores, by a pattern for the start of the part's name. Each comes with two vector cores.
_CUBE_CORES = {
    "910b[12]": 24,
    "910b[34]": 20,
    "950(pr|dt)_950z": 4,
    "950(pr|dt)_950[xy]": 8,
    "950(pr|dt)_957": 28,
    "950(pr|dt)_958": 32,
    "950(pr|dt)_95[9a]": 36,
}


def find_chip(name: str) -> Chip:
    """Look a chip up by its family or its SoC name, such as Ascend910B1.

    A part that is not known here gets its family's figures. NAME:N gives it N vector cores.
    """
    name, has_cores, cores = name.partition(":")
    if has_cores:
        if not re.fullmatch(r"[1-9][0-9]?", cores.strip()):
            raise UsageError(
                f"in the chip {name}:{cores}, give 1 to 99 vector cores after the colon"
            )
        part = find_chip(name)
        cubes = max(1, int(cores) * part.cube_cores // part.vector_cores)
        return replace(part, cube_cores=cubes, vector_cores=int(cores))
    short = name.strip().lower().removeprefix("ascend").lstrip(" _-")
    family = next((chip for chip in CHIPS.values() if short.startswith(chip.name)), None)
    if family is None:
        raise UsageError(unknown_name("chip", name, CHIPS))
    for pattern, cubes in _CUBE_CORES.items():
        if re.fullmatch(rf"{pattern}[\w-]*", short):
            given = name.strip()
            soc = given if given.startswith("Ascend9") else f"Ascend{short.upper()}"
            return replace(family, soc=soc, cube_cores=cubes, vector_cores=2 * cubes)
    return family
