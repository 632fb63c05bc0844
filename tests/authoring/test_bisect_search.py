"""The search, against made-up failures, and the hunt, against a made-up flaky machine."""

import itertools
import random
from dataclasses import dataclass, field

import pytest

from shmemtest.bisect.hunt import Hunt
from shmemtest.bisect.patch import BARRIER
from shmemtest.bisect.search import narrow, runs_per_trial
from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.targets import Target


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_the_fewest_barriers_that_split_every_hazard(seed):
    choose = random.Random(seed)
    starts = choose.sample(range(12), choose.randint(1, 4))
    hazards = [set(range(start, min(12, start + choose.randint(1, 5)))) for start in starts]

    def cures(places):
        return all(hazard & set(places) for hazard in hazards)

    found = narrow(range(12), cures)
    assert cures(found)
    assert not any(map(cures, itertools.combinations(range(12), len(found) - 1)))


@pytest.mark.parametrize(("failures", "runs"), [(3, 3), (3, 10), (1, 20)])
def test_a_trial_is_long_enough_for_luck_to_be_rare(failures, runs):
    assert (1 - failures / runs) ** runs_per_trial(failures, runs) < 0.01


@dataclass
class FlakyMachine:
    """Without a barrier after store(), the runs with the given seeds have a wrong value."""

    target: Target
    bad_seeds: set[int]
    # Barriers shift the timing: in any copy, the seeds that fail are these instead.
    bad_seeds_of_copies: set[int] = field(default_factory=set)

    def run(self, target, options):
        cured = b"store(); " + BARRIER in target.sources[0].read_bytes()
        bad = self.bad_seeds if target is self.target else self.bad_seeds_of_copies
        result = Result("bisect", cases=[CaseResult("flaky", "flaky", 1, "passed")])
        if not cured and bad & set(options.seeds):
            result.cases[0].status = "failed"
            result.findings.append(Finding("wrong-value", "output-mismatch", "wrong"))
        return result


@pytest.mark.parametrize(
    ("bad_seeds", "bad_seeds_of_copies", "lucky"),
    [({7, 18}, {40}, False), ({1, 2, 3}, {10}, True)],
    ids=["rare from the start", "rarer than it seemed"],
)
def test_a_flaky_failure_is_cured(tmp_path, monkeypatch, bad_seeds, bad_seeds_of_copies, lucky):
    source = tmp_path / "kernel.cpp"
    source.write_text("__aicore__ void f() {\nload();\nadd();\nstore();\nfree();\n}\n")
    monkeypatch.setattr(Builder, "build", lambda *_: [tmp_path / "build" / "product"])
    monkeypatch.setattr(Builder, "files_read", lambda *_: [source])
    machine = FlakyMachine(Target("flaky", (source,)), bad_seeds, bad_seeds_of_copies)
    result, said = Result("bisect"), []
    assert Hunt(machine, Options(), result, Reporter(), said.append).run(most_runs=20)
    assert [location.line for location in result.findings[-1].locations] == [4]
    assert any("by luck" in line for line in said) == lucky
