"""Takes each synchronisation call out of an operator in turn, at run time, by call site."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.build.builder import Builder
from shmemtest.launch.watchdog import Aborted
from shmemtest.operators.loader import load_operator, operator_target
from shmemtest.runner.ranks import Ranks
from shmemtest.verify.layout import heap_needed

SYNCHRONISING = {
    *("barrier", "quiet", "aclshmem_quiet", "signal", "wait", "SyncAll", "PipeBarrier"),
    *("SetFlag", "WaitFlag", "CrossCoreSetFlag", "CrossCoreWaitFlag"),
    *("EnQue", "DeQue", "AllocTensor", "FreeTensor", "DataCacheCleanAndInvalid"),
}


@dataclass(frozen=True)
class Mutant:
    """One call, as reached through one chain of callers."""

    call: str
    stack: tuple

    @property
    def text(self):
        file, line = self.stack[0]
        return Path(file).read_text().splitlines()[line - 1].strip()

    def __repr__(self):
        return f"{self.text} at {' < '.join(f'{Path(f).name}:{n}' for f, n in self.stack)}"


class _Bench:
    """Keeps ranks up from mutant to mutant, and starts new ones after a deadlock."""

    def __init__(self, case, options):
        self.case, self.options, self.sites = case, options, Sites()
        self.builder = Builder(options, lambda *_: None)
        (self.library,) = self.builder.build([operator_target(Path(case.folder), options.engine)])
        self.ranks = None

    def errors(self, removed=()):
        evidence = Evidence(self.sites)
        try:
            if not self.ranks:
                self.ranks = Ranks(self.case.ranks, self.options, evidence)
                self.ranks.join(
                    self.builder, heap_needed(load_operator(self.case.folder), self.case)
                )
            self.ranks.run(self.case, self.library, self.options.seed, evidence, removed)
        except Aborted:
            self.close()
        return [finding for finding in evidence.findings() if finding.severity == "error"]

    def close(self):
        if self.ranks:
            self.ranks.close()
            self.ranks = None


def hunt(trials):
    """Try every mutant in each (case, options) until one catches it.

    Returns the rules that caught each mutant; a survivor has none.
    """
    caught = {}
    for case, options in trials:
        bench = _Bench(case, options)
        try:
            assert bench.errors() == []
            mutants = defaultdict(list)
            for site, record in list(bench.sites.records.items()):
                if record.call in SYNCHRONISING and bench.sites.stack(site):
                    mutants[Mutant(record.call, tuple(bench.sites.stack(site)))].append(site)
            for mutant, sites in mutants.items():
                if not caught.get(mutant):
                    caught[mutant] = {finding.rule for finding in bench.errors(sites)}
            assert bench.errors() == [], "a mutant's damage outlived it"
        finally:
            bench.close()
    return caught
