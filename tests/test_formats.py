"""The example table as other programs save it, and the JSON against its schema."""

import gzip
import json
import subprocess

import jsonschema
import numpy as np
import pandas as pd
import pytest
from planted import CREDIT


def run(binary, *arguments, stdin=None):
    return subprocess.run([binary, *map(str, arguments)], input=stdin, capture_output=True)


def result(binary, data, *options, stdin=None):
    job = ["--target", "Status", "--trees", 20, "--min-leaf", 5, "--json", "-", *options]
    done = run(binary, "importance", data, *job, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def table():
    credit = pd.read_csv(CREDIT).head(400)
    opened = pd.Timestamp("2020-01-01 06:30") + pd.to_timedelta(credit.Price * 7, unit="h")
    return credit.assign(opened=opened, owner=credit.Assets > 0, rate=credit.Amount / 8)


def with_notes_sheet(table, path):
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        pd.DataFrame({"notes": ["draft", "final"]}).to_excel(workbook, sheet_name="About")
        table.to_excel(workbook, sheet_name="Loans", index=False, startrow=2, startcol=1)
        workbook.sheets["Loans"]["A1"] = "Loans in 2020"


SAVERS = {
    "xlsx": lambda table, path: table.to_excel(path, engine="openpyxl"),
    "titled.xlsx": with_notes_sheet,
    "snappy.parquet": lambda table, path: table.to_parquet(path),
    "zstd.parquet": lambda table, path: table.astype(
        {"Home": "category", "Age": "int8", "rate": "float32", "opened": "datetime64[ns]"}
    ).to_parquet(path, compression="zstd", index=True),
    "csv.gz": lambda table, path: table.to_csv(path),
    "german.csv": lambda table, path: table.to_csv(
        path, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", encoding="utf-16"
    ),
    "american.tsv": lambda table, path: table.to_csv(
        path, sep="\t", date_format="%m/%d/%Y %I:%M %p", na_rep="NULL", index=False
    ),
}


@pytest.mark.parametrize("form", SAVERS)
def test_each_form_gives_the_result_of_clean_csv(binary, table, tmp_path, form):
    SAVERS[form](table, tmp_path / f"data.{form}")
    expected = result(binary, "-", stdin=table.to_csv(index=False).encode())
    assert result(binary, tmp_path / f"data.{form}") == expected
    assert result(binary, "-", stdin=(tmp_path / f"data.{form}").read_bytes()) == expected


def test_two_sheets_with_the_table_need_a_choice(binary, table, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as workbook:
        table.head(50).to_excel(workbook, sheet_name="Old", index=False)
        table.head(80).to_excel(workbook, sheet_name="New", index=False)
    assert b'["Old", "New"] with --sheet' in run(binary, "fit", path, "--target", "Status").stderr
    assert result(binary, path, "--sheet", "new")["data"]["rows"] == 80


@pytest.mark.parametrize("form", ["xlsx", "snappy.parquet", "csv.gz"])
def test_a_damaged_file_is_refused_without_a_panic(binary, table, tmp_path, form):
    SAVERS[form](table, path := tmp_path / f"data.{form}")
    whole = path.read_bytes()
    assert run(binary, "inspect", "-", stdin=whole[: len(whole) // 2]).returncode == 2
    for place in np.random.default_rng(1).integers(len(whole), size=40):
        done = run(binary, "inspect", "-", stdin=whole[:place] + b"\xff\x7f" + whole[place + 2 :])
        assert done.returncode in (0, 2)
        assert b"panicked" not in done.stderr


def test_a_compression_bomb_is_refused(binary, tmp_path):
    (path := tmp_path / "data.gz").write_bytes(gzip.compress(b"0,0\n" * 2**22) * 200)
    assert b"times its compressed size" in run(binary, "inspect", path).stderr


def test_results_follow_the_schema(binary):
    root = CREDIT.parent.parent
    schema = json.loads((root / "docs/result.schema.json").read_text())
    diagnosis = run(binary, "diagnose", CREDIT, "--target", "Debt", "--trees", 30, "--json", "-")
    saved = (root / "tests/fixtures/v1-result.json").read_text()
    for results in [result(binary, CREDIT), json.loads(diagnosis.stdout), json.loads(saved)]:
        jsonschema.validate(results, schema)
