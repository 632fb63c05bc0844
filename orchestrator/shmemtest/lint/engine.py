"""One lint run: read the files, apply the rules, then the suppressions and the baseline."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from shmemtest.core.chips import Chip
from shmemtest.core.languages import Language
from shmemtest.core.results import Finding, Location, MissingHeader
from shmemtest.lint.banned import check_banned
from shmemtest.lint.baseline import Entry, hash_line, load_baseline, stale_entries
from shmemtest.lint.config import Overrides, Settings
from shmemtest.lint.config_search import CONFIG_NAMES, Configs
from shmemtest.lint.files import Walk
from shmemtest.lint.hccl.build_files import check_build_file
from shmemtest.lint.hccl.names import check_literal, check_names
from shmemtest.lint.hccl.objects import check_objects
from shmemtest.lint.hccl.pasting import PastedNames
from shmemtest.lint.hccl.python import check_python
from shmemtest.lint.hccl.wrappers import check_wrappers
from shmemtest.lint.operators import Operators
from shmemtest.lint.repository import Repositories
from shmemtest.lint.rules import HCCL_RULES, RULES, SELECTABLE_RULES, SYNC_RULES
from shmemtest.lint.source import Hit, Source
from shmemtest.lint.suppress import Suppressions
from shmemtest.lint.sync.chip_apis import check_chip_apis
from shmemtest.lint.sync.flags import check_flags
from shmemtest.lint.sync.l0c import check_l0c_reads
from shmemtest.lint.sync.udma import check_udma

_OUTSIDE_CPP = frozenset(["hccl-literal", "hccl-link", "banned-name"])
_RULES_BY_LANGUAGE: dict[Language, frozenset[str]] = {
    "c++": SELECTABLE_RULES - {"hccl-python-backend"},
    "python": _OUTSIDE_CPP | {"hccl-host-api", "hccl-indirect", "hccl-python-backend"},
    "cmake": _OUTSIDE_CPP,
    "script": _OUTSIDE_CPP | {"hccl-python-backend"},
    "text": frozenset(["hccl-literal"]),
}


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    # The rules that ran on each file.
    checked: dict[Path, frozenset[str]] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    chips: set[str] = field(default_factory=set)
    suppressed: int = 0
    baselined: Counter[Entry] = field(default_factory=Counter)
    # The baseline's entries that match no finding any more.
    stale: Counter[Entry] = field(default_factory=Counter)
    missing_headers: list[MissingHeader] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def run_lint(
    paths: Sequence[Path],
    options: Overrides,
    *,
    within: frozenset[str] = SELECTABLE_RULES,
    baseline_everything: bool = False,
) -> Outcome:
    """`within` caps the rules, whatever the config files select."""
    return _Run(options, within, baseline_everything).lint(paths)


class _Run:
    def __init__(
        self, options: Overrides, within: frozenset[str], baseline_everything: bool
    ) -> None:
        self._options, self._configs = options, Configs(options)
        self._within = within
        self._baseline_everything = baseline_everything
        self._baselines: dict[Path, Counter[Entry]] = {}
        self._outcome = Outcome()

    def lint(self, paths: Sequence[Path]) -> Outcome:
        outcome, options = self._outcome, self._options
        repositories = Repositories(outcome.notes) if options.use_repository else None
        walk = Walk(self._configs, repositories if options.respect_gitignore else None)
        outcome.skipped = walk.skipped
        # Only C++ is checked across files, so nothing else is kept in memory.
        scanned = []
        for source in walk.sources(paths):
            if source.language == "c++":
                scanned.append(source)
            elif source.language == "text":
                self._report(source, [])
            else:
                check = check_python if source.language == "python" else check_build_file
                self._report(source, list(check(source)))

        operators = Operators(scanned, paths, self._configs, repositories, outcome.notes)
        outcome.missing_headers = operators.missing
        linted = list(dict.fromkeys([*scanned, *operators.included]))
        hits: dict[Source, list[Hit]] = defaultdict(list)
        for hit in (*self._check_hccl(operators, linted), *self._check_sync(operators, linted)):
            hits[hit.source].append(hit)
        for source in linted:
            self._report(source, hits[source])

        for source in {source for scope in operators.scopes for source in scope}:
            if source.failure and operators.is_own(source.real_path):
                reason = f"not checked: {source.failure}"
                self._add(Hit(source, source.failure.offset, "unreadable-file", reason))
        for hit in {hit.source.path: hit for hit in operators.problems + walk.problems}.values():
            self._add(hit)
        roots = [path.resolve() for path in paths]
        for unused in self._baselines.values():
            outcome.stale += stale_entries(unused, outcome.checked, roots)
        outcome.findings.sort(key=_reading_order)
        return outcome

    def _settings(self, source: Source) -> Settings:
        return self._configs.of_folder(source.real_path.parent)

    def _check_hccl(self, operators: Operators, linted: list[Source]) -> list[Hit]:
        rules = frozenset[str]().union(*{self._settings(source).rules for source in linted})
        if not rules & self._within & HCCL_RULES:
            return []
        pasted = PastedNames(operators, lambda source: self._settings(source).ban)
        hits = list(check_objects(operators))
        for source in operators.sources:
            hits += [*check_names(source), *pasted.check(source)]
        return [*hits, *check_wrappers(operators, hits)] if "hccl-wrapper" in rules else hits

    def _check_sync(self, operators: Operators, linted: list[Source]) -> Iterator[Hit]:
        chips: dict[Source, Chip] = {
            source: settings.chip
            for source in linted
            if (settings := self._settings(source)).rules & self._within & SYNC_RULES
        }
        if chips:
            neighbourhoods = list(operators.neighbourhoods())
            yield from check_flags(neighbourhoods)
            yield from check_udma(neighbourhoods)
            yield from check_chip_apis(neighbourhoods, chips)
            yield from check_l0c_reads(neighbourhoods, chips)

    def _report(self, source: Source, hits: list[Hit]) -> None:
        settings = self._settings(source)
        rules = settings.rules & self._within & _RULES_BY_LANGUAGE[source.language]
        # A file with an unknown ending comes here twice if C++ includes it.
        earlier = self._outcome.checked.get(source.real_path, frozenset())
        if not rules:
            self._outcome.skipped["no selected rule applies"] += 1
            return
        self._outcome.checked[source.real_path] = rules
        self._outcome.chips.add(settings.chip.name)
        accepted = self._baseline(settings)
        suppressions = Suppressions(source)
        line_hash: Callable[[int], str] = cache(lambda line: hash_line(source.line_text(line)))
        hits += check_literal(source)
        # The config file names what it bans.
        if source.real_path.name not in CONFIG_NAMES and not self._is_named_config(source):
            hits += check_banned(source, settings.ban)
        seen = set()
        for hit in sorted(hits, key=lambda hit: hit.offset):
            line, _ = source.position(hit.offset)
            # Every call counts. For the other rules one finding a line says it all.
            key = (hit.rule, hit.offset if hit.rule == "hccl-call" else line)
            if hit.rule not in rules or hit.rule in earlier or key in seen:
                continue
            seen.add(key)
            entry = Entry(source.real_path, hit.rule, line_hash(line))
            if suppressions.hide(hit.rule, line):
                self._outcome.suppressed += 1
            elif self._baseline_everything or accepted[entry] > 0:
                accepted[entry] -= 1
                self._outcome.baselined[entry] += 1
            else:
                self._add(hit)
        for complaint in suppressions.complaints(settings.rules & self._within):
            self._add(complaint)

    def _is_named_config(self, source: Source) -> bool:
        return bool(self._options.config and self._options.config.resolve() == source.real_path)

    def _baseline(self, settings: Settings) -> Counter[Entry]:
        """The entries that no finding has used yet."""
        if not settings.baseline or self._baseline_everything:
            return Counter()
        if settings.baseline not in self._baselines:
            self._baselines[settings.baseline] = load_baseline(settings.baseline)
        return self._baselines[settings.baseline]

    def _add(self, hit: Hit) -> None:
        location = Location(hit.source.path, *hit.source.position(hit.offset))
        severity = RULES[hit.rule].severity
        self._outcome.findings.append(
            Finding("lint", hit.rule, hit.message, severity, locations=[location], fix=hit.fix)
        )


def _reading_order(finding: Finding) -> tuple[str, int, int, str]:
    place = finding.locations[0]
    return place.file, place.line, place.column or 0, finding.rule
