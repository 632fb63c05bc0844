"""What the launcher and a rank of `run`, `bench` or `bringup` say to each other, in order."""

from enum import Enum

from shmemtest.core.cases import Case
from shmemtest.core.errors import ExitCode
from shmemtest.core.results import Kind
from shmemtest.protocol.supervision import Order, Reply
from shmemtest.protocol.wire import Message


class Stage(Enum):
    """How far a rank has got. The value is how the report of a hang words that."""

    STARTING_MPI = "starting MPI"
    STARTING_ACL = "starting ACL"
    OPENING_DEVICE = "opening its device"
    JOINING = "joining SHMEM"
    ALLOCATING = "allocating"
    PREPARING = "preparing its inputs"
    IN_KERNEL = "in the kernel"
    PAST_KERNEL = "past the kernel"
    CHECKING = "checking its output"
    IN_MPI = "in MPI's collective"
    TESTING_CARD = "testing its card"
    TESTING_LINK = "testing a link"
    TEARING_DOWN = "tearing down"
    LEAVING_MPI = "leaving MPI"


class Reached(Reply):
    """A heartbeat."""

    stage: Stage


class Load(Order):
    """Load the session library and start ACL, but take no device."""

    library: str


class Device(Message):
    """What ACL says of a visible device. None is what this CANN cannot tell."""

    physical_id: int | None
    # The driver's "logic id", which in a container is neither the logical nor the physical one.
    driver_id: int | None
    cube_cores: int | None
    vector_cores: int | None
    server: int | None
    super_pod: int | None


class Started(Reply):
    rank: int
    host: str
    # The kernel's boot id, which the containers of one machine share.
    machine: str
    # By logical id.
    devices: list[Device]
    # ASCEND_RT_VISIBLE_DEVICES.
    visible: str | None
    soc: str
    mpi: str


class Join(Order):
    # By rank.
    devices: list[int]
    address: str
    heap: int
    udma: bool
    timeout: float
    join_timeout: float


class Ready(Reply):
    """The order has been carried out."""


class Timing(Message):
    warmup: int
    calls: int
    # Verified calls with fresh inputs. The last timed call is verified in any case.
    checks: int
    vs_mpi: bool


class RunCase(Order):
    case: Case
    library: str
    # The libraries of the operators in the case's sequence.
    followers: tuple[str, ...] = ()
    seed: int
    timeout: float
    # Calls that run with no host between them.
    batch: int
    model_checks: bool
    timing: Timing | None = None


class Buffer(Message):
    name: str
    address: int
    bytes: int


class Allocated(Reply):
    window: Buffer
    others: list[Buffer]


class WrongOutput(Message):
    kind: Kind
    rule: str
    message: str
    wrong_elements: int


class Measured(Message):
    # Of a plain run: a call's mean time, and the rank's memory at the end.
    time_us: float = 0
    resident_bytes: int = 0
    # Of a timed run: each call's time, and the mean time of MPI's own collective.
    times_us: tuple[float, ...] = ()
    mpi_us: float | None = None
    # The best time of a put that waits for no other rank.
    own_put_us: float | None = None


class CaseDone(Reply):
    mismatch: WrongOutput | None
    measured: Measured


class Stop(Order):
    """Tear down in order."""


class Closed(Reply):
    """ACL and SHMEM are shut down."""


class CallFailed(Reply):
    """A call of ACL or SHMEM returned an error. `Abandoned` follows."""

    message: str
    is_timeout: bool
    # The call was the operator's own launcher.
    in_launch: bool


class Refused(Reply):
    """The command cannot go on, through no fault of a kernel."""

    message: str
    code: ExitCode
