"""Each family of vector calls, queued or not, gives NumPy's result and changes no other byte."""

import pytest

from vector import register_cases, tensor_cases
from vector.calls import run_cases

CASES = {
    family.__name__: [*family()] for family in (*tensor_cases.FAMILIES, *register_cases.FAMILIES)
}


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("chip", ["950", "910b"])
def test_every_call_matches_numpy_and_nothing_is_found(chip, tmp_path):
    cases = [(name, case) for name in CASES for case in CASES[name] if case.only in (None, chip)]
    run, results = run_cases(tmp_path, [case for _, case in cases], chip)
    wrong = []
    for (family, case), result in zip(cases * 2, results, strict=True):
        try:
            case.check(result)
        except AssertionError as error:
            wrong.append(f"{family}: {case.code}\n{error}")
    assert not wrong, "\n\n".join(wrong)
    assert (run.code, run.findings) == (0, []), run.text
