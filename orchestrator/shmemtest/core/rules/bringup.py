"""The rules of `doctor` and `bringup`."""

from shmemtest.core.results import Kind
from shmemtest.core.rules.rule import Rule, Section

# A bad link's rule is its state and its scope.
_STATES: dict[str, tuple[Kind, str]] = {
    "dead": ("wrong-value", "Nothing arrives"),
    "corrupt": ("wrong-value", "Wrong bytes arrive"),
    "hung": ("timeout", "A transfer never completes"),
    "failed": ("crash", "A transfer returns an error"),
    "slow": ("wrong-value", "Transfers are slow"),
}
_SCOPES = {
    "direction": ("in one direction of a link", "Check its cable and its ports."),
    "link": ("in both directions of a link", "Check its cable and its ports."),
    "card": ("on every link from one card, or to it", "Check or reseat that card."),
    "fabric": ("on every link", "Check the switch, the driver and the SHMEM build."),
}

_BRINGUP = (
    Rule(
        "setup",
        "environment",
        "A check of `doctor` failed.",
        "Install or set what the finding says is missing.",
    ),
    *(
        Rule(f"{state}-{scope}", kind, f"{what} {where}.", fix, page="bringup.md#links")
        for state, (kind, what) in _STATES.items()
        for scope, (where, fix) in _SCOPES.items()
    ),
)

SECTIONS = (Section("Bring-up", "launcher", _BRINGUP),)
