"""The ascend back end, against a stand-in CANN. No kernel runs: its bisheng builds empty ones."""

import os
import subprocess
from pathlib import Path

import pytest

from command import shmemtest
from shmemtest.core.resources import NATIVE

BISHENG = """#!/bin/bash
[ "$1" = -v ] && { echo "$FAKE_DATE clang version 15.0.5" >&2; exit; }
[ "${*: -4:2}" = "-M -MF" ] && { echo "kernel.o: ${*: -1}" > "${*: -2:1}"; exit; }
echo "$*" >> "$FAKE_COMMANDS"
case " $* " in
*" -xasc "* | *" -xcce "*)
    printf 'int shmemtest_%s(void) { return 0; }' launch probe probe_all |
        gcc -xc -c -fPIC - -o "${*: -1}" ;;
*)
    words=(); for word in "$@"; do [[ $word == --cce-* ]] || words+=("$word"); done
    exec g++ "${words[@]}" ;;
esac
"""
LIBRARIES = ("ascendcl", "runtime", "tiling_api", "platform", "c_sec", "nnopbase")


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("ascend")
    cann, shmem, headers = root / "cann", root / "shmem" / "shmem", NATIVE / "model" / "include"
    write_script(cann / "compiler/ccec_compiler/bin/bisheng", BISHENG)
    write_script(root / "driver/npu-smi", "#!/bin/sh\n")
    for home, folder in ((cann, "lib64"), (shmem, "lib")):
        (home / folder).mkdir(parents=True)
        (home / "include").symlink_to(headers)
    shared = ["g++", "-shared", "-fPIC", "-I", headers]
    subprocess.run(
        [*shared, Path(__file__).with_name("fake_cann.cpp"), "-o", shmem / "lib/libshmem.so"],
        check=True,
    )
    dcmi = Path(__file__).with_name("fake_dcmi.cpp")
    subprocess.run([*shared, dcmi, "-o", root / "driver/libdcmi.so"], check=True)
    for name in LIBRARIES:
        subprocess.run(
            [*shared, "-xc", "/dev/null", "-o", cann / f"lib64/lib{name}.so"], check=True
        )
    return root


@pytest.fixture
def machine(installed, tmp_path):
    return {
        "ASCEND_HOME_PATH": str(installed / "cann"),
        "SHMEM_HOME_PATH": str(installed / "shmem"),
        "PATH": f"{installed / 'driver'}:{os.environ['PATH']}",
        "SHMEMTEST_CACHE": str(installed / "cache"),
        "FAKE_DATE": "2026-04-01",
        "FAKE_SOC": "Ascend950PR_9599",
        "FAKE_LOG": str(tmp_path / "calls"),
        "FAKE_COMMANDS": str(tmp_path / "commands"),
    }


def calls_of(machine, rank):
    lines = (line.split() for line in Path(machine["FAKE_LOG"]).read_text().splitlines())
    return [(call, int(argument)) for who, call, argument in lines if who == str(rank)]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("date", "chip", "flags"),
    [
        ("2026-03-27", "950", "-xasc --npu-arch=dav-3510 --cce-auto-infer-kernel-type=false -std"),
        (
            "2026-03-27",
            "910b",
            "dav-2201 --cce-auto-infer-kernel-type=false --cce-auto-set-ffts=false",
        ),
        ("2026-03-26", "950", "-dcci-insert-for-scalar=false --cce-aicore-arch=dav-c310"),
        ("undated", "910b", "--cce-aicore-arch=dav-c220"),
    ],
)
def test_build_needs_no_device_and_passes_each_compiler_its_flags(
    machine, installed, date, chip, flags
):
    machine |= {"FAKE_DATE": date, "PATH": os.environ["PATH"]}
    outcome = shmemtest(
        "build", "--backend", "ascend", "--chip", chip, "--op", "all_gather", env=machine
    )
    assert (outcome.code, outcome.report["backend"]) == (0, "ascend"), outcome.text
    *_, compiling, linking = Path(machine["FAKE_COMMANDS"]).read_text().splitlines()
    assert flags in compiling
    assert f"-I{installed}/cann/compiler/tikcpp/tikcfw/impl" in compiling
    assert f"-I{installed}/shmem/shmem/src/device" in compiling
    assert linking.startswith("-shared --cce-fatobj-link")
    assert {f"-l{name}" for name in ("shmem", *LIBRARIES)} <= set(linking.split())
    assert not Path(machine["FAKE_LOG"]).exists()


def test_lifecycle_devices_and_a_kernel_that_does_nothing_does_not_pass(machine):
    machine["ASCEND_RT_VISIBLE_DEVICES"] = "2,5,6"
    outcome = shmemtest("run", "--op", "all_gather", "--ranks", 2, "--timeout", 70, env=machine)
    assert (outcome.code, outcome.report["backend"]) == (1, "ascend")
    assert outcome.rules == ["output-never-written"]
    assert [(r["logical_device"], r["physical_device"]) for r in outcome.report["ranks"]] == [
        (0, 2),
        (1, 5),
    ]
    assert calls_of(machine, 1) == [
        ("aclInit", 0),
        ("aclrtSetDevice", 1),
        ("aclrtSetOpExecuteTimeOut", 70),
        ("aclrtCreateStream", 0),
        ("aclshmemx_init_attr", 8),
        ("aclshmem_align", 512),
        ("barrier", 70000),
        ("sync", 70000),
        ("barrier", 70000),
        ("aclshmem_free", 0),
        ("aclshmem_finalize", 0),
        ("aclrtDestroyStream", 0),
        ("aclrtResetDevice", 1),
        ("aclFinalize", 0),
    ]


@pytest.mark.sweep
def test_runtime_timeout_is_a_timeout_and_the_device_is_taken_back(machine):
    machine |= {"FAKE_FAILS": "sync", "FAKE_CODE": "507046"}
    outcome = shmemtest("run", "--op", "all_gather", "--ranks", 2, "--devices", "3,4", env=machine)
    assert (outcome.code, outcome.rules) == (3, ["timeout"])
    assert calls_of(machine, 1)[-1] == ("aclrtResetDeviceForce", 4)


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"ASCEND_HOME_PATH": "/nowhere"}, "CANN was not found: ASCEND_HOME_PATH is /nowhere"),
        ({"SHMEM_HOME_PATH": "/nowhere"}, "SHMEM was not found"),
        ({"ASCEND_RT_VISIBLE_DEVICES": "3"}, "has 1 device with ASCEND_RT_VISIBLE_DEVICES=3"),
        ({"FAKE_SOC": "Ascend910B3"}, "has an Ascend910B3, but --chip is 950"),
        ({"FAKE_FAILS": "aclshmemx_init_attr", "FAKE_CODE": "-100"}, "init_attr returned -100"),
        ({"FAKE_FAILS": "aclFinalize", "FAKE_CODE": "5"}, "aclFinalize returned 5: as the fake"),
    ],
)
def test_with_a_driver_a_broken_installation_is_an_error_and_never_the_model(
    machine, change, complaint
):
    outcome = shmemtest("run", "--op", "all_gather", "--ranks", 2, env=machine | change)
    assert (outcome.code, outcome.report["backend"]) == (4, "ascend")
    assert complaint in outcome.text


def test_doctor_passes_a_good_installation(machine):
    outcome = shmemtest("doctor", env=machine)
    assert outcome.code == 0, outcome.text
    assert {"driver", "bisheng", "SHMEM", "chip", "devices"} <= {
        c["id"] for c in outcome.report["cases"]
    }
    assert "8 devices on" in outcome.text


@pytest.mark.sweep
def test_doctor_tells_each_fault_and_its_fix(machine, installed, tmp_path):
    home = tmp_path / "no-udma"
    (home / "lib").mkdir(parents=True)
    (home / "include").symlink_to(installed / "shmem/shmem/include")
    (home / "lib/libshmem.so").write_bytes(b"DEVICE UDMA support is not enabled")
    outcome = shmemtest(
        "doctor", env=machine | {"SHMEM_HOME_PATH": str(home), "ASCEND_HOME_PATH": "/nowhere"}
    )
    assert (outcome.code, [finding["case"] for finding in outcome.findings]) == (
        4,
        ["CANN", "SHMEM"],
    )
    assert "rebuild it with" in outcome.findings[1]["message"]
    assert "not-run" in outcome.statuses
    assert shmemtest("doctor", "--ranks", 9, env=machine).findings[0]["case"] == "devices"


TWO_RANKS = ("run", "--op", "all_gather", "--ranks", 2)
A_910B3 = {"FAKE_SOC": "Ascend910B3", "FAKE_CUBES": "20"}


def test_a_910b3_is_never_launched_with_more_than_its_cores(machine):
    machine |= A_910B3
    outcome = shmemtest(*TWO_RANKS, "--chip", "910b", "--cores", "40,48", env=machine)
    # The stand-in's kernel does nothing, so the case that runs fails.
    assert outcome.statuses == ["failed", "skipped"]
    assert "has 40 vector cores, not 48" in outcome.report["cases"][1]["reason"]
    larger = shmemtest(*TWO_RANKS, "--chip", "Ascend910B1", "--cores", 48, env=machine)
    assert larger.code == 4
    assert larger.report["error"].endswith("with 48; pass --chip Ascend910B3")


@pytest.mark.sweep
def test_the_card_is_believed_before_its_name(machine):
    machine |= A_910B3 | {"FAKE_CUBES": "10"}
    outcome = shmemtest(*TWO_RANKS, "--chip", "910b", env=machine)
    assert outcome.report["error"].endswith("pass --chip Ascend910B3:20")
    advised = shmemtest(*TWO_RANKS, "--chip", "Ascend910B3:20", "--cores", "20,21", env=machine)
    assert advised.statuses == ["failed", "skipped"]
    assert "--chip Ascend910B3:20" in advised.report["cases"][0]["rerun"]


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(("old", "physical"), [("0", [5, 7]), ("1", ["unknown", "unknown"])])
def test_a_containers_devices_are_named_by_the_runtime_or_not_at_all(machine, old, physical):
    machine |= {"FAKE_CONTAINER": "4,5,6,7", "ASCEND_RT_VISIBLE_DEVICES": "1,3", "FAKE_OLD": old}
    rows = shmemtest(*TWO_RANKS, env=machine).report["ranks"]
    assert [row["physical_device"] for row in rows] == physical


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("change", "options", "complaint"),
    [
        (
            {"FAKE_SERVER_0": "1", "FAKE_SERVER_1": "2"},
            (),
            "by UDMA: they are in different servers",
        ),
        (
            A_910B3 | {"FAKE_DEVICES": "16"},
            ("--chip", "910b", "--devices", "7,8"),
            "by MTE: a 910B reaches only the cards of its own group of 8",
        ),
        ({"FAKE_SERVER_0": "1", "FAKE_SERVER_1": "2", "FAKE_SUPER_POD": "6"}, (), None),
    ],
)
def test_peers_that_cannot_reach_each_other_are_refused(machine, change, options, complaint):
    outcome = shmemtest(*TWO_RANKS, *options, env=machine | change)
    joined = "aclshmemx_init_attr" in dict(calls_of(machine, 1))
    assert (outcome.code, joined) == ((4, False) if complaint else (1, True))
    assert not complaint or f"cannot reach each other {complaint}" in outcome.report["error"]


@pytest.mark.sweep
def test_a_barrier_that_fails_is_reported_and_no_kernel_follows(machine):
    machine |= {"FAKE_FAILS_1": "barrier", "FAKE_CODE": "507035"}
    outcome = shmemtest(*TWO_RANKS, env=machine)
    assert (outcome.statuses, outcome.rules) == (["failed"], ["call-failed"])
    assert "rank 1: aclrtSynchronizeStreamWithTimeout returned 507035" in outcome.text
    assert "sync" not in dict(calls_of(machine, 1))


BRINGUP = ("bringup", "--link-size", "4K", "--memory-size", "64K", "--slow-below", 0)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("chip", "part"), [("950", {}), pytest.param("910b", A_910B3, marks=pytest.mark.sweep)]
)
def test_bringup_takes_an_inventory_before_and_after(machine, installed, chip, part):
    machine |= part | {"LD_LIBRARY_PATH": str(installed / "driver"), "FAKE_CANN_2": "8.5.0"}
    machine |= {"FAKE_ALARM": "4", "FAKE_DECAYS": "5", "FAKE_MUTE": "6"}
    outcome = shmemtest(*BRINGUP, "--chip", chip, "--devices", "4-6", env=machine)
    first, decaying, mute = outcome.report["inventory"]
    condition = {"health": "alarm", "ecc_corrected": 3, "ecc_uncorrected": 0, "temperature_c": 44}
    assert first == {
        "rank": 0,
        "chip": machine["FAKE_SOC"],
        "cube_cores": 20 if part else 36,
        "vector_cores": 40 if part else 72,
        "memory_bytes": 64 << 30,
        "driver": "25.2.0",
        "firmware": "7.7.0",
        "cann": "9.0.0",
        "shmem": "ACLSHMEM v1.0.0",
        "pci_id": "0000:c5:00.0",
        "before": condition,
        "after": condition,
    }
    assert (decaying["after"]["ecc_uncorrected"], mute["before"]["health"]) == (1, "unknown")
    assert "unknown for rank 2, so not checked: health" in outcome.report["notes"]
    assert [(f["rule"], f["culprits"]) for f in outcome.findings] == [
        ("versions-differ", [2]),
        ("unhealthy-card", [0]),
        ("dead-fabric", []),
        ("ecc-errors", [1]),
    ]


@pytest.mark.sweep
def test_without_the_drivers_library_health_is_unknown(machine):
    report = shmemtest(*BRINGUP, "--ranks", 1, env=machine).report
    (card,) = report["inventory"]
    assert {card["driver"], card["pci_id"], *card["before"].values()} == {"unknown"}
    assert (card["cann"], report["stages"]["health"]) == ("9.0.0", "skipped")


@pytest.mark.sweep
def test_after_a_hang_the_device_is_taken_back_and_the_tests_go_on(machine):
    machine |= {"FAKE_FAILS_1": "sync", "FAKE_CODE": "507046"}
    outcome = shmemtest(*BRINGUP, "--ranks", 2, env=machine)
    verdicts = [(finding["rule"], finding["culprits"]) for finding in outcome.findings]
    assert (outcome.code, verdicts) == (3, [("hung-card", [1]), ("hung-link", [0, 1])])
    assert calls_of(machine, 1).count(("aclrtResetDeviceForce", 1)) == 3
