"""Two hosts, each a network namespace of this test's own. The second sees none of our files."""

import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from command import GALLERY, OPEN_MPI, PLACEHOLDERS, need, shmemtest
from launch.processes import MarkedRun
from shmemtest.build.cache import cache_root
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.launch.mpi import find_mpi
from shmemtest.launch.placement import parse_placement
from unhurried import unhurried

ALICE, BOB = "192.0.2.1", "192.0.2.2"
SSH = """#!/bin/bash
while [[ $1 == -* ]]; do shift; done
[ "$1" = {alice} ] && {{ shift; exec sh -c "$*"; }}
shift
exec env -i HOME="$HOME" PATH="$PATH" TEST_MARK="$TEST_MARK" \\
    ip netns exec {bob} unshare --uts --ipc --mount $APART sh -c \\
    "hostname bob; for at in {hidden} /dev/shm; do mount -t tmpfs none \\$at; done; $*"
"""
# Starts a proxy on each node of the allocation, as srun would.
SRUN = """#!/bin/bash
while [[ $1 == -* ]]; do case $1 in -N | -n | --input | --nodelist) shift;; esac; shift; done
for node in 0 1; do
    host=$([ $node = 0 ] && echo {alice} || echo other)
    ssh $host "SLURM_NODEID=$node $*" &
done
wait
"""
SCONTROL = "#!/bin/sh\necho {alice}; echo {bob_address}\n"


@dataclass
class Cluster:
    on_alice: list
    env: dict
    bob: str

    def run(self, *words, **env):
        return shmemtest(*words, env=self.env | env, under=self.on_alice)


def ip(*words):
    subprocess.run(["ip", *words], check=True)


@pytest.fixture
def cluster(tmp_path):
    need(os.geteuid() == 0 and shutil.which("ip"), "root and iproute2")
    alice, bob = (f"shmemtest-{uuid.uuid4().hex[:8]}" for _ in range(2))
    tools = tmp_path / "tools"
    (tmp_path / "work").mkdir()
    tools.mkdir()
    cache_root().mkdir(parents=True, exist_ok=True)
    for name, text in (("ssh", SSH), ("srun", SRUN), ("scontrol", SCONTROL)):
        (tools / name).write_text(
            text.format(
                alice=ALICE, bob=bob, bob_address=BOB, hidden=f"{cache_root()} {tmp_path}/work"
            )
        )
        (tools / name).chmod(0o755)
    try:
        for name in (alice, bob):
            ip("netns", "add", name)
        ip("-n", alice, "link", "add", "net0", "type", "veth", "peer", "net0", "netns", bob)
        for name, address in ((alice, ALICE), (bob, BOB)):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "net0")
            for interface in ("lo", "net0"):
                ip("-n", name, "link", "set", interface, "up")
        on_alice = [
            "ip",
            "netns",
            "exec",
            alice,
            "unshare",
            "--uts",
            "sh",
            "-c",
            'hostname alice; exec "$@"',
            "-",
        ]
        env = {"PATH": f"{tools}:{os.environ['PATH']}", "HYDRA_LAUNCHER_EXEC": str(tools / "ssh")}
        yield Cluster(on_alice, env, bob)
    finally:
        for name in (alice, bob):
            subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.fixture(params=["mpich", "open-mpi"])
def mpi(request):
    if request.param == "open-mpi":
        need(OPEN_MPI.exists(), "Open MPI; `make test` installs it")
    return ("--mpiexec", OPEN_MPI) * (request.param == "open-mpi")


ON_BOTH = ("--hosts", f"{ALICE},{BOB}", "--interface", "net0")


@pytest.mark.sweep_after_first
def test_users_operator_runs_across_hosts_with_no_shared_disk(
    cluster, mpi, copy_operator, tmp_path
):
    good = copy_operator("all_reduce", to="work/good")
    racy = copy_operator("all_gather", {"sender.Quiet(peer);": ""}, to="work/racy")
    hostfile = tmp_path / "hosts"
    hostfile.write_text(f"\ufeff# the rack\r\n{ALICE} slots=1\r\n\r\n{BOB}:2\r\n")
    outcome = cluster.run(
        "run",
        "--op",
        f"{good},{racy}",
        "--ranks",
        3,
        "--hostfile",
        hostfile,
        "--devices",
        "4,6",
        *mpi,
    )
    assert outcome.statuses == ["passed", "failed"], outcome.text
    placed = [(row["host"], row["logical_device"]) for row in outcome.report["ranks"]]
    assert placed == [("alice", 4), ("bob", 4), ("bob", 6)]
    assert {at["file"] for at in outcome.finding("missing-quiet")["locations"]} == {
        str(racy / "kernel.cpp")
    }


@pytest.mark.sweep
def test_program_gets_cann_settings_and_rank_zeros_address_on_the_other_host(
    cluster, mpi, tmp_path
):
    source = tmp_path / "work" / "show.cpp"
    source.write_text(
        '#include "harness.h"\n'
        'void Run(Rank&) { printf("%s\\n", getenv("ASCEND_GLOBAL_LOG_LEVEL")); }\n'
    )
    outcome = cluster.run(
        "exec",
        source,
        "-I",
        GALLERY,
        *ON_BOTH,
        *mpi,
        "--",
        *PLACEHOLDERS,
        ASCEND_GLOBAL_LOG_LEVEL="3",
    )
    assert outcome.code == 0, outcome.text
    assert outcome.report["cases"][0]["output"] == {"0": "3\n", "1": "3\n"}


@pytest.mark.sweep
def test_host_that_goes_silent_is_named_and_clears_itself_up(cluster, mpi):
    endless = ("--op", "all_reduce", "--count", "1,2", "--iterations", "1,1e6", "--timeout", 4)
    under = [*cluster.on_alice, *unhurried()]
    run = MarkedRun("run", *endless, *ON_BOTH, *mpi, env=cluster.env, under=under)
    run.await_line("PASSED")
    ip("-n", cluster.bob, "link", "set", "net0", "down")
    text = run.cli.communicate()[0]
    assert run.cli.returncode == 3, text
    assert "[host-silent]" in text
    assert "host bob has gone silent, with ranks 2, 3" in text
    assert run.leftovers(patience=30, apart_from="prted") == []


@pytest.mark.sweep
def test_model_says_so_when_ranks_share_no_memory(cluster):
    outcome = cluster.run("run", *ON_BOTH, APART="--pid --fork --mount-proc")
    assert outcome.code == 4
    assert (
        "needs its ranks to share memory with the launcher, and those on bob do not" in outcome.text
    )


@pytest.mark.sweep
def test_bringup_blames_a_host_and_goes_on_without_a_rank(cluster):
    faults = [
        word for f in ("killed-rank:1", "slow-rank:3", "slow-rank:4") for word in ("--inject", f)
    ]
    where = ("--hosts", f"{ALICE}:3,{BOB}:2", "--interface", "net0")
    outcome = cluster.run("bringup", "--backend", "cpu", "--link-size", "256K", *where, *faults)
    verdicts = [(finding["rule"], finding["culprits"]) for finding in outcome.findings]
    assert verdicts == [("signal", [1]), ("slow-host", [3, 4])], outcome.text
    assert "host bob, with ranks 3, 4, is at fault" in outcome.text


@pytest.mark.sweep
def test_two_names_for_this_machine_meet_over_loopback(cluster):
    (Path(cluster.env["HYDRA_LAUNCHER_EXEC"])).write_text(
        SSH.partition("[ ")[0] + 'shift; sh -c "$*"'
    )
    words = ("run", "--op", "all_gather", "--ranks", 2, "--interface", "lo", "--hosts")
    outcome = cluster.run(*words, "localhost:1,127.0.0.1:1")
    assert outcome.code == 0, outcome.text
    refused = cluster.run(*words, f"localhost,{BOB}")
    assert refused.code == 2
    assert f"loopback, which host {BOB} cannot reach" in refused.text


@pytest.mark.parametrize(
    ("version", "words"),
    [
        ("mpiexec (OpenRTE) 4.1.4", "--mca oob_tcp_if_include lo"),
        ("mpirun (Open MPI) 5.0.8", "--prtemca prte_if_include lo"),
        ("slurm 23.11.4", "--distribution=arbitrary --nodelist=a,a,b"),
    ],
)
def test_each_launcher_is_given_the_options_that_it_has(tmp_path, version, words):
    launcher = tmp_path / "launcher"
    launcher.write_text(f"#!/bin/sh\necho '{version}'\n")
    launcher.chmod(0o755)
    options = Options(mpiexec=str(launcher), placement=parse_placement("a,b", None, "lo", None))
    assert " ".join(find_mpi(options, 3).command).endswith(words)


def test_a_launch_without_some_ranks_keeps_the_others_on_their_hosts():
    kept = parse_placement("a,b,c", None, None, None).keeping({0: 0, 1: 1, 5: 1}, 6)
    assert (kept.shares(3), kept.pinned) == ([("a", 2), ("c", 1)], (0, 1, 1))


@pytest.mark.sweep
def test_slurm_allocation_needs_no_hosts(cluster):
    slurm = {"SLURM_NODELIST": "node[1-2]", "SLURM_NNODES": "2", "SLURM_JOB_NUM_NODES": "2"}
    cluster.env.pop("HYDRA_LAUNCHER_EXEC")
    outcome = cluster.run(
        "run",
        "--op",
        "all_gather",
        "--interface",
        "net0",
        **slurm,
        SLURM_TASKS_PER_NODE="2(x2)",
        SLURM_JOBID="1",
    )
    assert outcome.code == 0, outcome.text
    assert [row["host"] for row in outcome.report["ranks"]] == ["alice", "alice", "bob", "bob"]


@pytest.mark.parametrize(
    ("hosts", "ranks", "shares"),
    [
        ("a,b,c", 8, [("a", 3), ("b", 3), ("c", 2)]),
        ("a:1,b", 4, [("a", 1), ("b", 3)]),
        ("a:4, b:4", 3, [("a", 3)]),
        ("a,a,b:1", 3, [("a", 2), ("b", 1)]),
    ],
)
def test_ranks_are_shared_out_in_order(hosts, ranks, shares):
    assert parse_placement(hosts, None, None, None).shares(ranks) == shares


@pytest.mark.parametrize(
    ("hosts", "devices", "complaint"),
    [
        ("a:1,b:1", None, "2 slots, which is too few for 4"),
        ("-oProxyCommand=x", None, "is not HOST"),
        ("a:0", None, "is not HOST"),
        ("a", "1,0-2", "twice"),
        ("a", "3-1", "ids and ranges"),
    ],
)
def test_impossible_placement_is_refused(hosts, devices, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_placement(hosts, None, None, devices).shares(4)
