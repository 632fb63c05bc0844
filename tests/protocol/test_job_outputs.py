"""Output and the journal come by different pipes, so in either order."""

import os

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.jobs import Jobs
from shmemtest.analysis.sites import Sites
from shmemtest.protocol.journal import Arrived, Joining

FIRST, SECOND = os.getpid(), os.getppid()


def new_jobs():
    return Jobs(lambda _: Evidence(Sites()), lambda _: None)


def arrive(jobs, pid):
    jobs.record(Arrived(pid=pid, program="rank", forked=False))
    jobs.journal_was_read()


def test_output_that_is_read_before_the_arrival_reaches_the_job():
    jobs = new_jobs()
    jobs.output(None, "the build\n")
    jobs.journal_was_read()
    jobs.output(None, "through mpirun\n")
    jobs.output(FIRST, "its own\n")
    arrive(jobs, FIRST)
    assert jobs.job_of(FIRST).outputs == {0: "through mpirun\nits own\n"}


def test_output_from_before_a_rank_joins_goes_with_it():
    jobs = new_jobs()
    arrive(jobs, FIRST)
    jobs.output(None, "through mpirun\n")
    jobs.output(FIRST, "early\n")
    jobs.journal_was_read()
    arrive(jobs, SECOND)
    for rank, pid in enumerate([SECOND, FIRST]):
        jobs.record(Joining(pid=pid, job=1, rank=rank, ranks=2, at="here"))
    assert [job.outputs for job in jobs.open] == [{0: "through mpirun\n", 1: "early\n"}]
