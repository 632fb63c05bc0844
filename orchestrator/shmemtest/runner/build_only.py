"""The strategy that stops after the build."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from shmemtest.operators.loader import operator_target
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.schedules import Verdict


@dataclass(frozen=True)
class BuildOnly:
    folders: Sequence[Path]

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        engine = pipeline.options.engine
        return [Unit((folder,), operator_target(folder, engine)) for folder in self.folders]

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        options = pipeline.options
        if banned := [finding for made in built.values() for finding in made.banned]:
            pipeline.judge.conclude(None, Verdict(banned, options.seed))
            return
        target = f"the {options.chip.name}, back end {options.backend}"
        for unit, made in built.items():
            pipeline.reporter.line(f"built {unit.paths[0].name} for {target}: {made.product}")
        pipeline.result.other_checks = len(built)
