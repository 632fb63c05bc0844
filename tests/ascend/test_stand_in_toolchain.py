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
    echo 'int shmemtest_launch(void) { return 0; }' | gcc -xc -c -fPIC - -o "${*: -1}" ;;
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
    outcome = shmemtest("run", "--op", "all_gather", "--ranks", 2, "--timeout", 7, env=machine)
    assert (outcome.code, outcome.report["backend"]) == (1, "ascend")
    assert outcome.rules == ["output-never-written"]
    assert [(r["logical_device"], r["physical_device"]) for r in outcome.report["ranks"]] == [
        (0, 2),
        (1, 5),
    ]
    assert calls_of(machine, 1) == [
        ("aclInit", 0),
        ("aclrtSetDevice", 1),
        ("aclrtSetOpExecuteTimeOut", 7),
        ("aclrtCreateStream", 0),
        ("aclshmemx_init_attr", 8),
        ("aclshmem_align", 512),
        ("sync", 7000),
        ("aclshmem_free", 0),
        ("aclshmem_finalize", 0),
        ("aclrtDestroyStream", 0),
        ("aclrtResetDevice", 1),
        ("aclFinalize", 0),
    ]


def test_runtime_timeout_is_a_timeout_and_the_device_is_taken_back(machine):
    machine |= {"FAKE_FAILS": "sync", "FAKE_CODE": "507046"}
    outcome = shmemtest("run", "--op", "all_gather", "--ranks", 2, "--devices", "3,4", env=machine)
    assert (outcome.code, outcome.rules) == (3, ["timeout"])
    assert calls_of(machine, 1)[-1] == ("aclrtResetDeviceForce", 4)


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
