"""The HTML reports in a real browser."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from planted import CREDIT
from playwright.sync_api import sync_playwright

MARKUP = "<img src=//x.invalid/a onerror=alert(1)>"
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def report(binary, folder, *arguments):
    command = [binary, *arguments, "--html", "-"]
    page = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    (folder / "report.html").write_bytes(page)
    return page


def visit(browser, folder):
    """Checks the report at a phone's and a desk's width, and returns its text."""
    for width in (360, 1200):
        page, problems = browser.new_page(viewport={"width": width, "height": 800}), []
        address = (folder / "report.html").as_uri()
        page.on("console", lambda message, found=problems: found.append(message.text))
        page.on("request", lambda request, found=problems: found.append(request.url))
        page.goto(address)
        assert problems == [address]
        assert page.locator("script, img, iframe").count() == 0
        assert page.evaluate(LAYOUT_FAULTS) == []
    links = page.eval_on_selector_all("a[download]", "links => links.map(link => link.href)")
    assert len(links) == page.locator("svg").count() > 0
    for link in links:
        assert ElementTree.fromstring(unquote(link.split(",", 1)[1])).tag.endswith("svg")
    return page.inner_text("body")


def test_markup_in_names_levels_and_labels_is_text(binary, browser, tmp_path):
    table = pd.read_csv(CREDIT).rename(columns={"Records": MARKUP, "Status": "</title><b>y"})
    table.replace({"bad": "<script>x</script>", "yes": "</svg>&amp;"}).to_csv(
        tmp_path / "data.csv", index=False
    )
    job = ["data.csv", "--target", "</title><b>y", "--trees", "250"]
    first = report(binary, tmp_path, "diagnose", *job, "--json", "a.json")
    assert first == report(binary, tmp_path, "diagnose", *job, "--threads", "1")
    text = visit(browser, tmp_path)
    assert all(part in text for part in [MARKUP, "</title><b>y", "<script>x", "</svg>&amp;"])

    report(binary, tmp_path, "diagnose", *job, "--max-depth", "2", "--json", "b.json")
    report(binary, tmp_path, "compare", "a.json", "b.json")
    assert MARKUP[:15] in visit(browser, tmp_path)


@pytest.mark.parametrize("columns", [1, 6, 5000])
def test_any_number_of_long_and_foreign_names_fits(binary, browser, tmp_path, columns):
    x = np.random.default_rng(1).normal(size=(150, columns))
    x[:, 3:4] = x[:, :1] + 0.1 * x[:, 3:4]
    stems = [
        "WIDE_MEMBERSHIP_" * 6,
        "保険料の合計金額" * 4,
        "قسط التأمين " * 4,
        "Страховая премия " * 3,
    ]
    table = pd.DataFrame(x * 1e7, columns=[f"{stems[j % 4]}{j}" for j in range(columns)])
    table.assign(y=x[:, :3].sum(axis=1) * 1e-6).to_csv(tmp_path / "data.csv", index=False)
    assert len(report(binary, tmp_path, "diagnose", "data.csv", "--target", "y")) < 1_000_000
    assert "Conclusion" in visit(browser, tmp_path)


def test_the_sweep_draws_its_closed_forms(binary, browser, tmp_path):
    report(binary, tmp_path, "sweep", "--rows", "100", "--datasets", "2", "--trees", "20")
    assert "closed form" in visit(browser, tmp_path)
