"""The rules of `doctor` and `bringup`."""

from shmemtest.core.results import Kind
from shmemtest.core.rules.rule import Rule, Section

# A bad link's rule is its state and its scope.
_STATES: dict[str, tuple[Kind, str]] = {
    "dead": ("hardware", "Nothing arrives"),
    "corrupt": ("hardware", "Wrong bytes arrive"),
    "hung": ("timeout", "A transfer never completes"),
    "failed": ("crash", "A transfer returns an error"),
    "slow": ("performance", "Transfers are slow"),
    "congested": ("performance", "Transfers are slow only under load,"),
}
_SCOPES = {
    "direction": ("in one direction of a link", "Check its cable and its ports."),
    "link": ("in both directions of a link", "Check its cable and its ports."),
    "card": ("on the links of one card", "Check or reseat that card."),
    "host": (
        "on the links of one host",
        "Check its board, its uplinks, its power and its cooling.",
    ),
    "fabric": (
        "on every link, or on every link between hosts",
        "Check the switch, the driver and the SHMEM build.",
    ),
}

_INVENTORY, _MEMORY = "bringup.md#inventory", "bringup.md#memory"

_BRINGUP = (
    Rule(
        "setup",
        "environment",
        "A check of `doctor` failed.",
        "Install or set what the finding says is missing.",
    ),
    Rule(
        "versions-differ",
        "hardware",
        "The driver, the firmware, CANN or SHMEM does not have the same version everywhere.",
        "Install the same version on every host.",
        page=_INVENTORY,
    ),
    Rule(
        "cards-differ",
        "hardware",
        "The cards are not all the same part, or differ in their cores or their memory.",
        "Check that the mixture is intended.",
        severity="warning",
        page=_INVENTORY,
    ),
    Rule(
        "unhealthy-card",
        "hardware",
        "The driver gives a card's health as alarm or critical, before or after the tests.",
        "Read the error codes with `npu-smi info -t health`.",
        "It is a warning if the driver's word is warning.",
        page=_INVENTORY,
    ),
    Rule(
        "ecc-errors",
        "hardware",
        "A card's count of uncorrected ECC errors rose during the tests.",
        "Look at the isolated pages with `npu-smi info -t ecc`.",
        "It is a warning if the errors were corrected, or were there before the tests.",
        page=_INVENTORY,
    ),
    Rule(
        "bad-memory",
        "hardware",
        "A card's memory gave back other bytes than were written to it.",
        "Read the card's ECC log, and replace the card.",
        page=_MEMORY,
    ),
    Rule(
        "slow-copy",
        "performance",
        "A copy to, from or within a card is slow.",
        "Check the card's PCIe width, its clocks and its cooling.",
        page=_MEMORY,
    ),
    *(
        Rule(f"{state}-{scope}", kind, f"{what} {where}.", fix, page="bringup.md#links")
        for state, (kind, what) in _STATES.items()
        for scope, (where, fix) in _SCOPES.items()
    ),
)

SECTIONS = (Section("Bring-up", "launcher", _BRINGUP),)
