"""The ctypes binding of native/host/session.cpp, and of an operator's library."""

import ctypes
import math
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_int32, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import Any

import numpy as np

from shmemtest.core.chips import Chip, find_chip
from shmemtest.core.cluster import Inventory
from shmemtest.core.dtypes import Array
from shmemtest.protocol.orders import Device
from shmemtest.rank.card import describe_device, take_inventory

# The runtime's codes for a stream, a cube core and a vector core that ran out of time.
_TIMEOUT_CODES = (507046, 507014, 507034)
_LAUNCHER = "shmemtest_launch"

_SIGNATURES: dict[str, list[Any]] = {
    "start_runtime": [POINTER(c_uint32)],
    "open_device": [c_int32, c_uint32],
    "join": [c_int, c_int, c_char_p, c_uint64, c_uint32, ctypes.c_bool],
    "allocate_window": [c_uint64, POINTER(c_void_p)],
    "free_window": [c_void_p],
    "allocate": [c_uint64, POINTER(c_void_p)],
    "free": [c_void_p],
    "fill": [c_void_p, c_int32, c_uint64],
    "upload": [c_void_p, c_void_p, c_uint64],
    "download": [c_void_p, c_void_p, c_uint64],
    "allocate_pinned": [c_uint64, POINTER(c_void_p)],
    "free_pinned": [c_void_p],
    "enqueue_copy": [c_void_p, c_void_p, c_uint64],
    "enqueue_put": [c_void_p, c_void_p, c_uint64, c_int],
    "enqueue_barrier": [],
    "barrier": [],
    "split_team": [c_int, c_int, c_int, POINTER(c_int)],
    "destroy_team": [c_int],
    "mark": [],
    "repeat": [c_void_p, c_void_p, c_uint32],
    "synchronise": [c_int32, POINTER(c_float)],
    "close": [],
    "abandon": [],
}


class NativeError(Exception):
    def __init__(self, call: str, code: int, detail: bytes | None = None) -> None:
        said = f": {detail.decode(errors='replace').strip()}" if detail else ""
        super().__init__(f"{call} returned {code}{said}")
        self.in_launch = call == _LAUNCHER
        self.is_timeout = code in _TIMEOUT_CODES


@cache
def _launcher(library: str) -> Any:
    return ctypes.CDLL(library)[_LAUNCHER]


class Session:
    def __init__(self, library: str) -> None:
        self._library = ctypes.CDLL(library)
        for name, arguments in _SIGNATURES.items():
            getattr(self._library, f"shmemtest_{name}").argtypes = arguments
        for name in ("failed_call", "error_detail", "soc_name"):
            getattr(self._library, f"shmemtest_{name}").restype = c_char_p
        self._library.shmemtest_stream.restype = c_void_p
        self._device = 0
        self._chip: Chip | None = None
        # The model's findings name addresses, which lie this far below a program's pointers.
        self._pointer_offset = 0
        self.on_model = hasattr(self._library, "shmemtest_model_pointer_offset")
        if self.on_model:
            self._library.shmemtest_model_pointer_offset.restype = c_uint64
            self._pointer_offset = self._library.shmemtest_model_pointer_offset()

    def call(self, name: str, *arguments: object) -> None:
        if code := getattr(self._library, f"shmemtest_{name}")(*arguments):
            failed = self._library.shmemtest_failed_call().decode()
            raise NativeError(failed, code, self._library.shmemtest_error_detail())

    @property
    def stream(self) -> int:
        stream: int = self._library.shmemtest_stream()
        return stream

    def start_runtime(self) -> list[Device]:
        """Return the visible devices."""
        count = c_uint32()
        self.call("start_runtime", byref(count))
        return [describe_device(self._library, n, self.on_model) for n in range(count.value)]

    def open_device(self, device: int, kernel_timeout: float) -> None:
        self._device = device
        self.call("open_device", device, math.ceil(kernel_timeout))

    def chip(self) -> Chip:
        """The open device, with as many cores as it says that it has."""
        if not self._chip:
            cores = describe_device(self._library, self._device, self.on_model).vector_cores
            self._chip = find_chip(f"{self.soc_name()}:{cores}" if cores else self.soc_name())
        return self._chip

    def inventory(self, rank: int) -> Inventory:
        return take_inventory(self._library, rank, self._device, self.soc_name(), self.on_model)

    def barrier(self, meet_hosts: Callable[[], None], timeout: float) -> None:
        if self.on_model:
            # Inside SHMEM, so that the model sees this rank wait and can prove a peer's deadlock.
            self.call("barrier")
            return
        # On a card a barrier is a kernel, whose time must not run out while peers do host work.
        meet_hosts()
        self.call("enqueue_barrier")
        self.synchronise(timeout, 0)

    def pointer(self, address: int) -> int:
        """What a kernel is given for an address."""
        return address + self._pointer_offset

    def soc_name(self) -> str:
        name: bytes = self._library.shmemtest_soc_name() or b""
        return name.decode()

    def allocate(self, size: int, symmetric: bool = False) -> int:
        pointer = c_void_p()
        # Neither allocator takes a size of zero.
        self.call("allocate_window" if symmetric else "allocate", max(size, 1), byref(pointer))
        return (pointer.value or 0) - self._pointer_offset

    def tell_model_of_guards(self, address: int, offset: int, size: int) -> None:
        self._library.shmemtest_model_guard(c_uint64(address), c_uint64(offset), c_uint64(size))

    def upload(self, address: int, data: Array) -> None:
        if data.nbytes:
            self.call("upload", address, data.ctypes.data, data.nbytes)

    def download(self, address: int, size: int) -> Array:
        data = np.empty(size, np.uint8)
        if size:
            self.call("download", data.ctypes.data, address, size)
        return data

    def launch(self, library: str, call: ctypes.Structure) -> None:
        self._settle_errors(were_checked=True)
        if code := _launcher(library)(byref(call)):
            raise NativeError(_LAUNCHER, code)
        self._settle_errors(were_checked=False)

    def launch_and_mark(self, library: str, call: ctypes.Structure, times: int) -> None:
        self._settle_errors(were_checked=True)
        self.call("repeat", _launcher(library), byref(call), times)
        self._settle_errors(were_checked=False)

    def _settle_errors(self, were_checked: bool) -> None:
        """Have the model forget the errors that calls have returned, or report them as ignored."""
        if self.on_model:
            self._library.shmemtest_model_settle_errors(were_checked)

    def synchronise(self, timeout: float, intervals: int) -> list[float]:
        """Wait for the stream. Return the microseconds between its marks, by device events."""
        elapsed = (c_float * intervals)()
        self.call("synchronise", max(1, round(timeout * 1000)), elapsed)
        return [milliseconds * 1000 for milliseconds in elapsed]
