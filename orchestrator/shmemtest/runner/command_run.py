"""The strategy for any command: it runs in the stand-in installation, and each job is a case."""

import os
import shlex
import signal
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from shmemtest.analysis.hangs import explain_hang
from shmemtest.analysis.jobs import Jobs, WrappedJob
from shmemtest.core.errors import UsageError
from shmemtest.core.results import CaseResult, Finding
from shmemtest.launch.command import Command
from shmemtest.launch.deadline import Bound, Deadline
from shmemtest.launch.descendants import kill_all
from shmemtest.launch.simulation import PROGRAM_PATIENCE_SECONDS, Simulation
from shmemtest.launch.watchdog import FLUSH_SECONDS
from shmemtest.protocol.journal import (
    Cleared,
    Deadlock,
    Failure,
    Halt,
    Record,
    RefusedSource,
    Seated,
)
from shmemtest.protocol.waits import Hang, State
from shmemtest.runner.binary_audit import BinaryAudit
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.schedules import Verdict
from shmemtest.standin.installation import Installation

_POLL_SECONDS = 0.05
# With no progress for this long, it is worth looking at every process for the reason.
_QUIET_SECONDS = 1.0
# How long the ranks of a job that has already failed may stand still.
_DOOMED_SECONDS = 2.0
# How long processes that have no device may stand still once the command has ended.
_LEFTOVER_SECONDS = 5.0
_LAST_LINES = 5


class WrappedCommand:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._ids: Counter[str] = Counter()

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        """The command builds for itself, so HCCL is looked for as its binaries turn up."""
        return []

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        options, result, words = pipeline.options, pipeline.result, self._words
        self.pipeline, self.audit = pipeline, BinaryAudit(options.chip, result.notes)
        environment = Installation(options, pipeline.reporter.building).environment(os.environ)
        for seed in options.seeds:
            with closing(_Watch(self, words, environment, seed)) as watch:
                watch.to_the_end()
            if result.exit_code:
                break
        if not result.cases and not watch.is_explained:
            raise UsageError(
                f"nothing to check: no process of `{shlex.join(words)}` set a device of the model"
            )
        if not options.checks:
            result.notes.append("races were not checked: only crashes, hangs and exit statuses")

    def conclude(self, outcome: CaseResult | None, verdict: Verdict) -> None:
        if outcome:
            self._ids[outcome.id] += 1
            if (count := self._ids[outcome.id]) > 1:
                outcome.id = f"{outcome.id[:-1]},job={count}]"
            self.pipeline.result.cases.append(outcome)
        self.pipeline.judge.conclude(outcome, verdict, self._rerun_command)

    def _rerun_command(self, seed: int) -> str:
        arguments = self.pipeline.options.rerun_arguments(seed, "wrap")
        return shlex.join(["shmemtest", "wrap", *arguments, "--", *self._words])


class _Watch:
    """One run of the command, under one seed."""

    def __init__(
        self, run: WrappedCommand, words: Sequence[str], environment: dict[str, str], seed: int
    ) -> None:
        options = run.pipeline.options
        self._run, self._pipeline, self._seed = run, run.pipeline, seed
        # The HCCL ban or a hang says better than "nothing to check" why there was no job.
        self.is_explained = False
        self._jobs = Jobs(
            partial(run.pipeline.judge.evidence, seed=seed), run.pipeline.judge.discard
        )
        # For processes that never set a device, and for the command itself.
        self._outside = run.pipeline.judge.evidence(None, seed)
        self._last_output = ""
        self._halt: Halt | None = None
        self._rank_failed_early = False
        # Of the ranks that we have ended. If one of these then fails, it only passes that on.
        self._bereaved_parents: set[int] = set()
        self._looked = 0.0
        self._simulation = Simulation(
            options, 0, PROGRAM_PATIENCE_SECONDS, log_puts=False, whole_program=True, wrapped=True
        )
        self._simulation.begin_case(seed)
        bound: Bound = "whole" if options.timeout_given else "stall"
        self._deadline = Deadline(options.timeout, bound, self._simulation.progress)
        # What a Python has printed must not die with it in a buffer.
        environment = environment | {"PYTHONUNBUFFERED": "1"}
        self._command = Command(words, environment, self._simulation.environment(0), self._output)

    def to_the_end(self) -> None:
        command, roll_call = self._command, 0.0
        while not command.all_ended:
            had_ended = command.code is not None
            command.poll(_POLL_SECONDS, [self._simulation.journal])
            if command.code is not None and not had_ended:
                self._deadline.renew()
            # A busy journal wakes us far more often than the processes need looking at.
            if time.monotonic() >= roll_call:
                self._close_ended_jobs()
                roll_call = time.monotonic() + _POLL_SECONDS
            self._read_journal()
            if self._halt:
                self._end_halted_jobs()
            if self._deadline.stalled_for() > _QUIET_SECONDS:
                self._look_into_stall()
            if self._deadline.has_passed() and not command.all_ended:
                self._time_out()
            for evidence in (self._outside, *(job.evidence for job in self._jobs.open)):
                evidence.tick()
        self._close_ended_jobs()
        self._report_command()

    def _output(self, pid: int | None, text: str) -> None:
        self._last_output = (self._last_output + text)[-4096:]
        self._pipeline.reporter.output(None, text)
        self._jobs.output(pid, text)

    def _read_journal(self) -> None:
        records = self._simulation.read_journal()
        for record in records:
            if isinstance(record, Halt):
                self._halt = record
            elif isinstance(record, Cleared):
                self._halt = None
                self._close_dead(list(self._jobs.open))
            if isinstance(record, RefusedSource):
                self._ban({Path(record.path)})
            elif not self._jobs.record(record):
                self._hear_outsider(record)
            elif isinstance(record, Seated):
                self._audit(self._jobs.job_of(record.pid))
        # Closing jobs has read output, which is newer than these records.
        if not any(isinstance(record, Cleared) for record in records):
            self._jobs.journal_was_read()

    def _hear_outsider(self, record: Record) -> None:
        if not isinstance(record, Failure):
            self._outside.record(record)
            return
        if record.pid in self._bereaved_parents:
            return
        self._rank_failed_early = True
        self._outside.add(_failure(f"{record.program}, before it set a device,", record.code))

    def _ban(self, sources: set[Path]) -> None:
        for finding in self._run.audit.hccl_errors(sources):
            self._outside.add(replace(finding))
            self.is_explained = True

    def _audit(self, job: WrappedJob) -> None:
        for member in job.members:
            job.sources |= self._run.audit.sources_of(member.modules) | member.scripts

    def _close_ended_jobs(self) -> None:
        # Whatever a dead process wrote is in the pipes already.
        dead = {member for job in self._jobs.open for member in job.members if not member.is_alive}
        self._read_journal()
        for job in self._jobs.open:
            for member in job.members:
                if member in dead and not member.accounted_for and not job.evidence.has_death:
                    job.evidence.death(member.rank, None)
        self._close_dead([job for job in self._jobs.open if dead.issuperset(job.members)])

    def _close_dead(self, jobs: list[WrappedJob]) -> None:
        if jobs:
            self._command.read_output()
        for job in jobs:
            self._jobs.close(job)
            self._conclude(job)

    def _conclude(self, job: WrappedJob) -> None:
        evidence, outcome = job.evidence, job.outcome
        for member in job.members:
            if not member.accounted_for and not evidence.has_death:
                evidence.death(member.rank, None)
        if not evidence.has_death and not job.was_stopped:
            job.launches.report_unfinished(evidence)
        self._audit(job)
        self._pipeline.sources |= job.sources
        for finding in (*self._run.audit.hccl_errors(job.sources), *job.banned_libraries()):
            evidence.add(replace(finding))
        self._rank_failed_early = evidence.has_death and not job.ranks
        outcome.output = job.outputs
        outcome.wall_seconds = round(time.monotonic() - job.began, 3)
        self._run.conclude(outcome, Verdict.of(evidence, self._seed, aborted=job.was_stopped))
        if not job.launches.seen_any and outcome.status == "passed":
            self._pipeline.result.notes.append(f"{outcome.id} launched no kernel")

    def _stop(self, jobs: list[WrappedJob], with_command: bool = False) -> None:
        """End the jobs' processes. Usually the command goes on, as it would after any failure."""
        members = [member for job in jobs for member in job.members if member.is_alive]
        time.sleep(FLUSH_SECONDS * bool(members))
        for member in members:
            with suppress(psutil.Error):
                self._bereaved_parents.update([member.process.ppid()] if member.process else [])
        if with_command:
            self._command.stop()
        kill_all(member.process for member in members if member.process)
        for member in members:
            member.accounted_for = True
        for job in jobs:
            job.was_stopped = True
        self._deadline.renew()

    def _explain(self, job: WrappedJob, deadline: Deadline | None = None) -> None:
        if job.evidence.has_death:
            return
        absent = set(range(job.ranks)) - {member.rank for member in job.members}
        stages = dict.fromkeys(absent, f"has not joined at {job.meeting_point}")
        statuses = self._simulation.statuses(job.slots)
        limit = deadline.as_limit_on("the command") if deadline else None
        job.evidence.hang(Hang(statuses=statuses, stages=stages, ranks=job.ranks, limit=limit))

    def _end_halted_jobs(self) -> None:
        """Nothing can move: all are deadlocked, or one died half-way through a change."""
        self._close_ended_jobs()
        jobs = [job for job in self._jobs.open if not job.was_stopped and self._halt]
        for job in jobs:
            if isinstance(self._halt, Deadlock) and job.slots:
                self._explain(job)
            elif not job.evidence.has_death:
                message = "it was stopped when another job, which ran at the same time, broke down"
                job.evidence.add(Finding("crash", "lost", message))
        self._stop(jobs)

    def _look_into_stall(self) -> None:
        if time.monotonic() - self._looked < _QUIET_SECONDS / 2:
            return
        self._looked = time.monotonic()
        jobs, command, stalled = self._jobs.open, self._command, self._deadline.stalled_for()
        gathering = [job for job in jobs if job.is_gathering and not job.was_stopped]
        doomed = [job for job in jobs if job.evidence.has_death and not job.was_stopped]
        if stalled > _DOOMED_SECONDS and doomed:
            self._stop(doomed)
        elif gathering and self._none_can_join():
            for job in gathering:
                if self._rank_failed_early:
                    message = "its ranks were left waiting for one that failed before it joined"
                    job.evidence.add(Finding("crash", "lost", message))
                else:
                    self._explain(job)
            self._stop(gathering)
        elif not any(job.has_gathered for job in jobs) and command.has_worked(
            self._deadline.seconds if command.code is None else _LEFTOVER_SECONDS, self._jobs.pids
        ):
            self._deadline.renew()
        elif not jobs and command.code is not None and stalled > _LEFTOVER_SECONDS:
            self._pipeline.result.notes.append(
                f"the command left {command.names()} running; ended now"
            )
            command.stop()

    def _none_can_join(self) -> bool:
        is_settled = self._command.only_waits_for(self._jobs.pids)
        self._read_journal()
        statuses = self._simulation.statuses(slot for job in self._jobs.open for slot in job.slots)
        all_wait = all(status.state in (State.WAITING, State.EXITED) for status in statuses)
        return is_settled and all_wait and self._deadline.stalled_for() > _QUIET_SECONDS

    def _time_out(self) -> None:
        deadline, jobs = self._deadline, [job for job in self._jobs.open if not job.was_stopped]
        for job in jobs:
            self._explain(job, deadline)
        if not jobs:
            stages = f"still running: {self._command.names()}"
            limit = deadline.as_limit_on("the command")
            hang = explain_hang(
                self._outside.spelling, Hang(statuses=[], stages={}, ranks=0, limit=limit)
            )
            self._outside.add(replace(hang, message=f"{hang.message}\n{stages}"))
            self.is_explained = True
        self._stop(jobs, with_command=not jobs or deadline.bound == "whole")

    def _report_command(self) -> None:
        self._command.read_output()
        if self._last_output and not self._last_output.endswith("\n"):
            self._pipeline.reporter.output(None, "\n")
        # After a failed case, that is no news.
        if self._command.code and not self._pipeline.result.count("failed"):
            failure = _failure("the command", self._command.code)
            last_lines = self._last_output.splitlines()[-_LAST_LINES:]
            self._outside.add(replace(failure, message="\n".join([failure.message, *last_lines])))
        self._run.conclude(None, Verdict.of(self._outside, self._seed))

    def close(self) -> None:
        """After an interruption, the open jobs are what was not run to its end."""
        self._command.close()
        self._simulation.close()
        for job in self._jobs.open:
            job.outcome.output = job.outputs
            self._pipeline.result.cases.append(job.outcome)


def _failure(who: str, code: int) -> Finding:
    if code > 0:
        return Finding("crash", "exit-status", f"{who} exited with status {code}")
    return Finding("crash", "signal", f"{who} was ended by a signal ({signal.strsignal(-code)})")
