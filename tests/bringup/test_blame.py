"""The schedule and the blame, on simulated measurements."""

import itertools
import math
import random

import pytest

from bringup.simulated import BETWEEN, WITHIN, Fault, Machine
from shmemtest.bringup.health import differences
from shmemtest.bringup.limits import KnownGood, Standards
from shmemtest.bringup.schedule import one_way_rounds, packed
from shmemtest.bringup.survey import Sample, Survey
from shmemtest.core.cluster import Inventory


@pytest.mark.parametrize(
    ("ranks", "rounds"), [(1, 0), (2, 2), (3, 6), (7, 14), (8, 14), (384, 766)]
)
def test_every_ordered_pair_is_tested_once_in_rounds_of_disjoint_pairs(ranks, rounds):
    schedule = list(one_way_rounds(ranks))
    assert len(schedule) == rounds
    assert sorted(itertools.chain(*schedule)) == list(itertools.permutations(range(ranks), 2))
    assert all(len(set(itertools.chain(*pairs))) == 2 * len(pairs) for pairs in schedule)


def test_suspects_are_packed_into_few_rounds():
    assert packed([(0, 1), (1, 0), (2, 3), (0, 2), (1, 3)]) == [
        [(0, 1), (2, 3)],
        [(1, 0)],
        [(0, 2), (1, 3)],
    ]


def expected_verdicts(fault):
    ranks = list(fault.ranks)
    if fault.state == "killed":  # The launch tells of those; nobody else may be blamed.
        return []
    if fault.state in ("bad-memory", "slow-copy"):
        return [(fault.state, [rank]) for rank in ranks]
    if fault.state == "overloaded":
        return [("congested-card", [rank]) for rank in ranks]
    if fault.scope in ("card", "starter"):
        return [(f"{fault.state}-card", [rank]) for rank in ranks]
    return [(f"{fault.state}-{'host' if fault.scope == 'uplink' else fault.scope}", ranks)]


def random_machine(seed):
    """One to three faults, each on ranks of its own, since a worse fault hides a milder one."""
    pick = random.Random(seed)
    hosts, cards = pick.choice([(1, 8), (1, 8), (1, 16), (4, 4), (4, 8)])
    free, faults = list(range(hosts * cards)), []
    states = ["dead", "corrupt", "hung", "slow", "slow", "congested"]
    if hosts > 1 and pick.random() < 0.5:
        first = pick.randrange(hosts) * cards
        own = tuple(range(first, first + cards))
        faults.append(Fault(pick.choice(states), pick.choice(["host", "uplink"]), own))
    elif hosts == 1 and pick.random() < 0.4:
        state, scope = pick.choice(
            [("slow", "starter"), ("slow", "card"), ("dead", "card"), ("killed", "card")]
        )
        faults.append(Fault(state, scope, tuple(sorted(pick.sample(free, cards // 2 + 1)))))
    free = [rank for rank in free if not faults or rank not in faults[0].ranks]
    pick.shuffle(free)
    # Blame needs something healthy to compare with.
    while len(faults) < 1 + seed % 3 and len(free) > 2:
        scope = pick.choice(
            ["direction", "link", "card", "starter", "other"][2 * (len(free) < 5) :]
        )
        if scope == "other":
            state = pick.choice(["killed", "bad-memory", "slow-copy", "overloaded"])
            faults.append(Fault(state, "card", (free.pop(),)))
        elif scope in ("card", "starter"):
            state = "slow" if scope == "starter" else pick.choice(states)
            faults.append(Fault(state, scope, (free.pop(),)))
        else:
            pair = (free.pop(), free.pop())
            state = pick.choice(states if scope == "link" else states[:-1])
            faults.append(
                Fault(state, scope, pair if scope == "direction" else tuple(sorted(pair)))
            )
    return Machine(hosts, cards, faults, seed, busy=0.4)


@pytest.mark.parametrize(
    "seeds", [range(240), pytest.param(range(240, 3000), marks=pytest.mark.sweep)], ids=str
)
def test_combinations_of_faults_are_all_blamed_rightly(seeds):
    for seed in seeds:
        machine = random_machine(seed)
        expected = sorted(itertools.chain(*map(expected_verdicts, machine.faults)))
        assert machine.verdicts() == expected, (seed, machine.faults)


def test_a_busy_machine_is_not_blamed():
    assert not any(Machine(2, 8, seed=seed, busy=0.7).verdicts() for seed in range(20))


@pytest.mark.parametrize("stage", ["test_cards", "test_links", "test_load"])
@pytest.mark.parametrize(("spell_seconds", "blamed"), [(3, []), (math.inf, [[2]])])
def test_a_busy_spell_is_waited_out_and_a_lasting_slowness_is_not(stage, spell_seconds, blamed):
    machine = Machine(1, 8)
    survey = Survey(machine, machine.hosts, Standards())
    if stage == "test_load":
        survey.test_links()
    machine.spell_ranks, machine.spell_seconds = {2}, spell_seconds
    getattr(survey, stage)()
    assert [finding.culprits for finding in machine.findings(survey)] == blamed


def test_a_busy_spell_is_waited_out_when_all_pairs_send():
    machine = Machine(1, 2)
    machine.spell_ranks, machine.spell_seconds = {1}, 3
    survey = Survey(machine, machine.hosts, Standards())
    for link in survey.links.values():
        link.state = "good"
    survey.test_load()
    assert (machine.findings(survey), machine.paused >= 3) == ([], True)


def test_what_no_busy_spell_explains_is_blamed_without_a_pause():
    machine = Machine(1, 8, [Fault("slow", "card", (2,)), Fault("slow-copy", "card", (3,))])
    assert (machine.verdicts(), machine.paused) == ([("slow-card", [2]), ("slow-copy", [3])], 0)


@pytest.mark.parametrize(("scope", "count"), [("starter", 5), ("starter", 7), ("card", 6)])
def test_a_slow_majority_is_compared_with_the_healthy_few(scope, count):
    machine = Machine(1, 8, [Fault("slow", scope, tuple(range(count)))])
    assert machine.verdicts() == [("slow-card", [rank]) for rank in range(count)]


def test_a_worse_fault_on_one_link_does_not_clear_its_slow_card():
    machine = Machine(1, 8, [Fault("slow", "card", (2,)), Fault("dead", "direction", (2, 5))])
    assert machine.verdicts() == [("dead-direction", [2, 5]), ("slow-card", [2])]


def test_a_cards_port_to_other_hosts_is_the_card():
    faults = [Fault("dead", "link", (1, peer)) for peer in range(4, 12)]
    machine = Machine(3, 4, faults)
    (finding,) = machine.findings(machine.survey())
    assert finding.message.startswith(
        "the card of rank 1 (device 1 on node00) is at fault: "
        "16 links are dead from it and to it between hosts"
    )


def test_what_is_slow_everywhere_needs_a_floor_or_a_baseline():
    def machine():
        return Machine(2, 4, [Fault("slow", "uplink", (0, 1, 2, 3))])

    unaided = machine().survey(floors={"within": 1})
    assert (unaided.culprits(), unaided.limits.unjudged()) == ([], ["links between hosts"])
    known = KnownGood("good.json", {("within", "put"): WITHIN, ("between", "put"): BETWEEN})
    for standards in ({"floors": {"within": 40, "between": 10}}, {"known_good": known}):
        survey = machine().survey(**standards)
        (finding,) = machine().findings(survey)
        assert finding.message.startswith("every link between hosts is slow")
        assert (finding.kind, survey.limits.unjudged()) == ("performance", [])


def test_a_floor_adds_to_the_comparison_with_peers():
    machine = Machine(1, 4, [Fault("slow", "direction", (1, 2))])
    assert machine.verdicts(floors={"within": 0.001}) == [("slow-direction", [1, 2])]


def test_a_link_with_a_long_latency_is_slow():
    class Laggy(Machine):
        def _one_way(self, source, target, tries):
            latency = 50 if (source, target) == (3, 0) else 2
            return Sample(gb_s={"put": 50, "get": 50}, latency_us={"put": latency})

    assert Laggy(1, 4).verdicts() == [("slow-direction", [3, 0])]


def test_links_that_are_slow_only_in_company_are_cleared_alone():
    class SharedSwitch(Machine):
        def one_way(self, pairs, tries):
            self.faults = [Fault("slow", "host", (0, 1, 2, 3))] * (tries < 24)
            return super().one_way(pairs, tries)

    assert SharedSwitch(3, 4).verdicts() == []


def test_a_card_that_hangs_costs_few_timeouts():
    machine = Machine(1, 32, [Fault("hung", "card", (9,))])
    assert machine.verdicts() == [("hung-card", [9])]
    assert machine.hangs <= 10


def test_a_fabric_that_hangs_is_given_up():
    machine = Machine(4, 8, [Fault("hung", "card", tuple(range(32)))])
    assert (machine.verdicts(), machine.rounds) == ([("hung-fabric", [])], 16)


def test_cards_of_another_make_are_a_warning_and_unknown_facts_are_no_difference():
    inventory = [Inventory(0, "Ascend910B1", driver="25.2.0"), Inventory(1, "Ascend910B3")]
    (finding,) = differences(inventory, Machine(2, 1).seats)
    assert (finding.rule, finding.severity, finding.culprits) == ("cards-differ", "warning", [1])
