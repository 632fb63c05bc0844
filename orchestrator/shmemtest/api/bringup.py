"""Checking a machine: that it has what a run needs, and that its cards and links work."""

from dataclasses import replace

from shmemtest.api.recording import Call, Recording
from shmemtest.bringup.options import Plan
from shmemtest.core.flags import checked
from shmemtest.core.results import Result
from shmemtest.core.settings import BRINGUP_TIMEOUT, Settings


def run_bringup(
    plan: Plan | None = None,
    *,
    settings: Settings | None = None,
    recording: Recording | None = None,
) -> Result:
    """Do what `shmemtest bringup` does. The CPU model is used only if the settings name it."""
    from shmemtest.bringup.stages import Bringup

    call, plan = Call("bringup", settings, recording), checked(plan or Plan(), "bringup")
    if call.settings.backend == "auto":
        call.settings = replace(call.settings, backend="ascend")
    options = call.options(Settings(timeout=BRINGUP_TIMEOUT))
    # So that a rerun line has it even when it is the other commands' default.
    Bringup(plan, replace(options, timeout_given=True), call.result, call.reporter).run()
    return call.finish()


def run_doctor(
    plan: Plan | None = None,
    *,
    settings: Settings | None = None,
    recording: Recording | None = None,
) -> Result:
    """Do what `shmemtest doctor` does. Of the plan, only `ranks` counts."""
    from shmemtest.bringup.doctor import Doctor

    call, plan = Call("doctor", settings, recording), checked(plan or Plan(), "doctor")
    Doctor(call.options(), call.result, call.reporter, plan.ranks).run()
    return call.finish()
