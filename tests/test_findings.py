"""One seed of every planted fault and of its clean twin. bench/findings.py scores ten others."""

import pytest
from planted import CASES

SEED = 1


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.make.__name__)
def test_the_fault_is_found_and_its_twin_raises_no_alarm(binary, case):
    assert case.kind is None or case.is_found(binary, SEED)
    assert case.false_alarms(binary, SEED) == []
