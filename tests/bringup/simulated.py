"""A machine of any size that exists only as measurements, with faults and a busy host's noise."""

import random
from dataclasses import dataclass

from shmemtest.bringup.limits import Standards
from shmemtest.bringup.survey import Sample, Survey
from shmemtest.bringup.verdicts import card_findings, link_findings
from shmemtest.core.cluster import Seat

WITHIN, BETWEEN, SLOWDOWN = 50.0, 20.0, 100


@dataclass(frozen=True)
class Fault:
    # A link's state, or "killed", "bad-memory", "slow-copy" or "overloaded".
    state: str
    # "direction" or "link" with two ranks; "card", "starter", "host" or "uplink" with any number.
    scope: str
    ranks: tuple[int, ...]


class Machine:
    def __init__(self, hosts, cards, faults=(), seed=0, busy=0.0):
        """`busy` is the chance that a try is slowed, by up to a hundred times.

        Until `spell_seconds` have been paused, `spell_ranks` are three times slower, and their
        latency is twelve times the usual.
        """
        self.spell_ranks, self.spell_seconds, self.paused = set(), 0, 0
        self.hosts = [f"node{host:02}" for host in range(hosts) for _ in range(cards)]
        self.seats = [
            Seat(rank, host, rank % cards, rank % cards, "Ascend950PR_9599")
            for rank, host in enumerate(self.hosts)
        ]
        self.faults, self.busy, self.random = list(faults), busy, random.Random(seed)
        self.rounds = self.hangs = 0
        self._lost = self._having("killed")

    def _having(self, state):
        return {rank for fault in self.faults if fault.state == state for rank in fault.ranks}

    def _hits(self, fault, source, target, starter):
        match fault.scope:
            case "direction":
                return fault.ranks == (source, target)
            case "link":
                return source in fault.ranks and target in fault.ranks
            case "starter":
                return starter in fault.ranks
            case "uplink":
                return (source in fault.ranks) != (target in fault.ranks)
        return source in fault.ranks or target in fault.ranks

    def _states(self, source, target, starter):
        return {f.state for f in self.faults if self._hits(f, source, target, starter)}

    def _is_in_a_spell(self, ranks):
        return self.paused < self.spell_seconds and not self.spell_ranks.isdisjoint(ranks)

    def _speed(self, usual, tries, ranks, slow=False):
        if self._is_in_a_spell(ranks):
            usual /= 3
        held_up = self.random.random() < self.busy**tries
        noise = self.random.uniform(0.01, 0.5) if held_up else self.random.uniform(0.9, 1)
        return round(usual * noise / (SLOWDOWN if slow else 1), 3)

    def _usual(self, source, target):
        return WITHIN if self.hosts[source] == self.hosts[target] else BETWEEN

    def _alive(self, pairs):
        ends = [end for pair in pairs for end in pair]
        assert len(ends) == len(set(ends)), "a rank is in two tests at once"
        self.rounds += 1
        return [pair for pair in pairs if self._lost.isdisjoint(pair)]

    def cards(self, ranks, tries, test_memory):
        bad, slow = self._having("bad-memory"), self._having("slow-copy")
        return {
            rank: Sample("corrupt", "1 byte was wrong")
            if test_memory and rank in bad
            else Sample(gb_s={"to_device": self._speed(25, tries, [rank], rank in slow)})
            for rank in ranks
        }

    def one_way(self, pairs, tries):
        return {pair: self._one_way(*pair, tries) for pair in self._alive(pairs)}

    def _one_way(self, source, target, tries):
        states = {"put": self._states(source, target, source)}
        states["get"] = self._states(source, target, target)
        for state in ("hung", "dead", "corrupt"):
            if state in states["put"] or state in states["get"]:
                self.hangs += state == "hung"
                return Sample(state, f"it is {state}")
        usual, ends = self._usual(source, target), (source, target)
        speeds = {
            test: self._speed(usual, tries, ends, "slow" in own) for test, own in states.items()
        }
        latency = round(100 / self._speed(usual, tries, ends), 3)
        latency *= 4 if self._is_in_a_spell(ends) else 1
        return Sample(gb_s=speeds, latency_us={"put": latency, "get": latency})

    def both_ways(self, pairs, tries):
        samples = {}
        for source, target in self._alive(pairs):
            slow = "congested" in self._states(source, target, source)
            speed = self._speed(0.9 * self._usual(source, target), tries, (source, target), slow)
            samples[source, target] = samples[target, source] = Sample(gb_s={"both": speed})
        return samples

    def all_pairs(self, peers, tries):
        slow = self._having("overloaded")
        return {
            r: Sample(gb_s={"all_pairs": self._speed(150, tries, [r], r in slow)}) for r in peers
        }, {}

    def pause(self, seconds):
        self.paused += seconds

    def survey(self, **standards):
        survey = Survey(self, self.hosts, Standards(**standards))
        survey.test_cards()
        survey.test_links()
        survey.test_load()
        return survey

    def findings(self, survey):
        links = link_findings(survey.culprits(), survey.links, self.seats)
        return [*card_findings(survey.cards, self.seats), *links]

    def verdicts(self, **standards):
        return sorted((f.rule, f.culprits) for f in self.findings(self.survey(**standards)))
