"""Asks ACL and the driver's DCMI library about a card.

Which of these calls exist depends on the releases of CANN and the driver, so each is looked up by
name. What cannot be read is unknown.
"""

import ctypes
from contextlib import suppress
from ctypes import byref, c_int32, c_int64, c_uint32
from typing import Any

from shmemtest.core.cluster import UNKNOWN, Condition, Inventory, Reading
from shmemtest.protocol.orders import Device

# aclrtDevAttr.
_CUBE_CORES, _VECTOR_CORES, _MEMORY_BYTES, _SERVER, _SUPER_POD = 102, 201, 301, 404, 405
# The older name takes a user's id too, whatever it says.
_PHYSICAL_ID = ("aclrtGetPhyDevIdByUserDevId", "aclrtGetPhyDevIdByLogicDevId")

_DCMI_PLACES = (
    "libdcmi.so",
    "/usr/local/dcmi/libdcmi.so",
    "/usr/local/Ascend/driver/lib64/driver/libdcmi.so",
)
_HEALTH = {0: "ok", 1: "warning", 2: "alarm", 3: "critical"}
_HBM = 2  # In enum dcmi_device_type.
# In enum dcmi_component_type: the one whose version npu-smi gives as the firmware's.
_HILINK = 18
# More than any of the structures or texts, which grow from release to release.
_ROOM = 256


def _succeeds(library: ctypes.CDLL | None, name: str, *arguments: object) -> bool:
    function = getattr(library, name, None)
    return function is not None and function(*arguments) == 0


def _text(buffer: "ctypes.Array[ctypes.c_char]") -> str:
    return buffer.value.decode(errors="replace").strip() or UNKNOWN


def _attribute(acl: ctypes.CDLL, device: int, attribute: int) -> int | None:
    value = c_int64()
    found = _succeeds(acl, "aclrtGetDeviceInfo", device, attribute, byref(value))
    return value.value if found else None


def _id(acl: ctypes.CDLL, device: int, *calls: str) -> int | None:
    value = c_int32()
    found = any(_succeeds(acl, call, device, byref(value)) for call in calls)
    return value.value if found else None


def describe_device(acl: ctypes.CDLL, device: int, on_model: bool) -> Device:
    return Device(
        physical_id=device if on_model else _id(acl, device, *_PHYSICAL_ID),
        driver_id=_id(acl, device, "aclrtGetLogicDevIdByUserDevId"),
        cube_cores=_attribute(acl, device, _CUBE_CORES),
        vector_cores=_attribute(acl, device, _VECTOR_CORES),
        server=None if on_model else _attribute(acl, device, _SERVER),
        super_pod=None if on_model else _attribute(acl, device, _SUPER_POD),
    )


class _Dcmi:
    """A 950 takes the dcmiv2_ calls and one id. Older chips take a card and a chip on it."""

    def __init__(self, driver_id: int | None, is_950: bool) -> None:
        self._prefix = "dcmiv2_" if is_950 else "dcmi_"
        self._library: ctypes.CDLL | None = None
        for place in _DCMI_PLACES:
            with suppress(OSError):
                self._library = self._library or ctypes.CDLL(place)
        if not self.call("init"):
            self._library = None
        card, chip = c_int32(), c_int32()
        self._ids: tuple[int, ...] = ()
        if driver_id is not None and is_950:
            self._ids = (driver_id,)
        elif driver_id is not None and self.call(
            "get_card_id_device_id_from_logicid", byref(card), byref(chip), driver_id
        ):
            self._ids = (card.value, chip.value)

    def call(self, name: str, *arguments: object) -> bool:
        return _succeeds(self._library, self._prefix + name, *arguments)

    def ask(self, name: str, *arguments: object) -> bool:
        return bool(self._ids) and self.call(f"get_device_{name}", *self._ids, *arguments)

    def words(self, name: str, *arguments: object, word: Any = c_uint32) -> list[int] | None:
        """The answer is a number, or a structure of 32-bit fields."""
        answer = (word * _ROOM)()
        return list(answer) if self.ask(name, *arguments, answer) else None

    def condition(self) -> Condition:
        health, ecc = self.words("health"), self.words("ecc_info", _HBM)
        temperature = self.words("temperature", word=c_int32)
        # The first field says whether ECC is on. If it is not, counts of zero mean nothing.
        return Condition(
            _HEALTH.get(health[0], UNKNOWN) if health else UNKNOWN,
            ecc[1] if ecc and ecc[0] else UNKNOWN,
            ecc[2] if ecc and ecc[0] else UNKNOWN,
            temperature[0] if temperature else UNKNOWN,
        )

    def pci_id(self) -> str:
        pcie = self.words("pcie_info" if len(self._ids) == 1 else "pcie_info_v2")
        return "{:04x}:{:02x}:{:02x}.{:x}".format(*pcie[4:8]) if pcie else UNKNOWN


def _known(value: int | None) -> Reading:
    return UNKNOWN if value is None else value


def take_inventory(acl: ctypes.CDLL, rank: int, device: int, soc: str, on_model: bool) -> Inventory:
    """The card's condition now stands as `before`."""
    seen = describe_device(acl, device, on_model)
    cores = _known(seen.cube_cores), _known(seen.vector_cores)
    if on_model:
        return Inventory(rank, soc, *cores)
    dcmi = _Dcmi(seen.driver_id, "950" in soc)
    driver, firmware, cann, shmem = (ctypes.create_string_buffer(_ROOM) for _ in range(4))
    # This call returns nothing, and so leaves its text empty if it fails.
    _succeeds(acl, "aclshmem_info_get_name", shmem)
    has_driver = dcmi.call("get_driver_version", driver, _ROOM - 1)
    has_firmware = dcmi.ask("component_static_version", _HILINK, firmware, _ROOM - 1)
    has_cann = _succeeds(acl, "aclsysGetVersionStr", b"runtime", cann)
    return Inventory(
        rank,
        soc or UNKNOWN,
        *cores,
        memory_bytes=_known(_attribute(acl, device, _MEMORY_BYTES)),
        driver=_text(driver) if has_driver else UNKNOWN,
        firmware=_text(firmware) if has_firmware else UNKNOWN,
        cann=_text(cann) if has_cann else UNKNOWN,
        shmem=_text(shmem),
        pci_id=dcmi.pci_id(),
        before=dcmi.condition(),
    )
