"""One seed of every planted fault and of its clean twin. bench/findings.py scores ten others."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from planted import CASES

SEED = 1


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.make.__name__)
def test_the_fault_is_found_and_its_twin_raises_no_alarm(binary, case):
    assert case.kind is None or case.is_found(binary, SEED)
    assert case.false_alarms(binary, SEED) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems report memory in other units")
def test_a_wide_table_is_diagnosed_without_a_matrix_of_all_pairs(binary, tmp_path):
    x = np.random.default_rng(SEED).normal(size=(30, 20_000)).round(3)
    table = pd.DataFrame(x).add_prefix("x").assign(y=x[:, :3].sum(axis=1))
    table.to_csv(path := tmp_path / "wide.csv", index=False)
    # A child starts with its parent's peak, so a small process stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    job = [binary, "diagnose", path, "--target", "y", "--threads", "2"]
    kilobytes = subprocess.check_output([sys.executable, "-c", measure, *job]).split()[-1]
    assert int(kilobytes) < 500_000
