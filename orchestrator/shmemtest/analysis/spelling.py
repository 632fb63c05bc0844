"""Turns the model's sites and addresses into the user's lines and the names of buffers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from shmemtest.analysis.sites import Sites
from shmemtest.core.legible import recode
from shmemtest.core.results import Location
from shmemtest.protocol.journal import Place

_PLACEHOLDER = re.compile(r"<site (\d+)>|<buffer (\d+) (-?\d+) (\d+)>")
_BETWEEN = re.compile(r"<between (\d+) (\d+)>")


def sites_in(text: str) -> list[int]:
    return [int(match[1]) for match in _PLACEHOLDER.finditer(text) if match[1]]


@dataclass
class Spelling:
    sites: Sites
    buffer_names: dict[int, str] = field(default_factory=dict)

    def locate(self, *places: Place) -> list[Location]:
        sites = list(dict.fromkeys(place.site for place in places))
        return [location for place in places if (location := self.sites.location(place, sites))]

    def spell_out(self, text: str, beside: Sequence[int] = ()) -> str:
        """Replace the model's placeholders with lines and buffer names.

        `beside` are the sites of the finding's places, from which each line is to be told apart.
        """

        def between(match: re.Match[str]) -> str:
            first, second = (self.sites.name(int(site), beside) for site in match.groups())
            both = f"the two accesses at {first}" if first == second else f"{first} and {second}"
            return f"between {both}"

        def replacement(match: re.Match[str]) -> str:
            if match[1]:
                return self.sites.name(int(match[1]), beside)
            offset = f"{int(match[3]):+#07x}"
            name = self.buffer_names.get(int(match[2]))
            return (
                name + offset
                if name
                else f"buffer{offset} (allocated at {self.sites.name(int(match[4]))})"
            )

        return recode(_PLACEHOLDER.sub(replacement, _BETWEEN.sub(between, text)))
