import html
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import featsel as fs
from featsel.cli import main

NAME = "=面积<b>크기"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = [[NAME, "kind", "chance", "Price"]]
    for size, error in rng.normal(size=(75, 2)):
        kind = rng.choice(["=1+1", "flat"])
        for chance in 0.25, 0.75:  # every sample has both values, so neither can be lucky
            numbers = [
                f"{x:.2f}".replace(".", ",")
                for x in (size, chance, size + 2 * (kind == "flat") + error / 2)
            ]
            rows.append([numbers[0], kind, *numbers[1:]])
    rows[1][-1] = "n/a"
    Path("in.csv").write_text("".join(";".join(row) + "\n" for row in rows), encoding="utf-8")
    return rows


def select(*options):
    return main(["select", "in.csv", "--target", "price", *options])


def test_prints_the_verdicts(capsys):
    assert select() == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.startswith("Keep 2 of 3 features")
    assert "drop chance: There is no evidence of signal" in printed
    assert "with no target" in printed


def test_the_kept_columns_are_written_as_they_were(rows):
    assert select("--output", "out.csv") == 0
    lines = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == [f"{a};{b};{d}".replace("=", "'=") for a, b, _, d in rows]


def test_a_workbook_gets_numbers_as_numbers_and_text_as_text(rows):
    assert select("--output", "out.xlsx") == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet["B"]] == [row[1] for row in rows]
    assert (sheet["A1"].value, sheet["C2"].value) == (NAME, "n/a")
    assert sheet["A2"].value == float(rows[1][0].replace(",", "."))
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_the_report_stands_alone_and_keeps_names_as_text(browser):
    assert select("--report", "out.html") == 0
    with browser.new_page(viewport={"width": 375, "height": 700}) as page:
        requests = []
        page.on("request", requests.append)
        page.goto(Path("out.html").resolve().as_uri())
        assert len(requests) == 1
        assert NAME in page.locator("td").all_text_contents()
        assert page.locator("b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.locator("td:last-child").first.bounding_box()["width"] > 300


def test_long_names_are_shown_whole_and_a_very_low_score_stays_in_the_chart(browser):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.lognormal(0, 2, (60, 3))).add_prefix("MEAN BODY MASS WHEN WEIGHED " * 3)
    report = fs.select(
        X, rng.normal(size=60), k=1, model=DummyRegressor(strategy="constant", constant=3)
    )
    assert report.curve.scores["score"].iloc[1:].max() < -1
    with browser.new_page() as page:
        page.set_content(report.to_html())
        assert set(X) <= set(page.locator("td").all_text_contents())
        assert page.locator("svg").bounding_box()["height"] > 200
    low, high = report.curve.plot().get_ylim()
    assert low <= report.curve.scores["score"].iloc[1:].min() and high <= 1


def test_every_kept_feature_is_shown_and_no_axis_passes_one(browser):
    X, y, _ = fs.datasets.make_running(200, n_noise=60)
    report = fs.select(X.assign(close=y + np.random.default_rng(0).normal(0, 0.3, 200)), y, k=45)
    assert all(f"keep   {name}:" in str(report) for name in report.without_leaks.features)
    assert report.curve.plot().get_ylim()[1] <= 1
    with browser.new_page(color_scheme="dark") as page:
        page.set_content(report.to_html())
        assert page.locator("td strong:visible", has_text="keep").count() == 45
        label = page.locator("svg text", has_text="features kept")
        assert label.evaluate("text => getComputedStyle(text).fill") == "rgb(255, 255, 255)"


def test_a_wide_report_is_short_until_it_is_unfolded(browser):
    X, y, _ = fs.datasets.make_running(80, n_noise=500)
    report = fs.select(X, y)
    assert len(str(report).splitlines()) < 100
    with browser.new_page() as page:
        page.set_content(report.to_html())
        ranks = page.locator("td:first-child:visible").all_text_contents()
        assert ranks == [str(rank) for rank in range(1, 31)]
        page.click("summary")
        assert page.locator("td:first-child:visible").count() == 510


def test_another_score(capsys):
    assert select("--scoring", "neg_mean_absolute_error") == 0
    assert "held-out neg_mean_absolute_error is -0." in " ".join(capsys.readouterr().out.split())
    assert select("--scoring", "accurate") == 2 and "accurate" in capsys.readouterr().err


def test_a_budget_a_required_feature_and_a_group(capsys):
    assert select("-k", "1", "--keep", "CHANCE") == 0
    assert capsys.readouterr().out.startswith("Keep 1 of 3 features: chance.")
    assert select("--k", "1", "--together", "kind", "chance", "--exclude", NAME) == 0
    assert capsys.readouterr().out.startswith("Keep 2 of 3 features: kind, chance.")


def test_a_possible_leak_must_be_settled_before_it_is_written(capsys):
    X, y, _ = fs.datasets.make_noise(100, n_noise=2)
    X.assign(refunded=y, price=y).to_csv("in.csv", index=False)
    assert select("--output", "out.csv", "--report", "out.html") == 2
    assert not Path("out.csv").exists() and "possible leak" in Path("out.html").read_text("utf-8")
    assert re.search("--exclude refunded.*--keep refunded", capsys.readouterr().err)
    for option, header in ("--keep", "refunded,price"), ("--exclude", "price"):
        assert select("--output", "out.csv", "--overwrite", option, "refunded") == 0
        assert Path("out.csv").read_text(encoding="utf-8-sig").splitlines()[0] == header


def test_the_report_says_how_the_file_was_read():
    size = np.random.default_rng(0).normal(size=200).round(2)
    cells = [f"approx{i % 9}" if i % 4 == 0 else value for i, value in enumerate(size)]
    pd.DataFrame({"size": cells, "price": size}).to_csv("in.csv", index=False)
    assert select("--report", "out.html") == 0
    [note] = fs.read_table("in.csv").attrs["notes"]
    page = html.unescape(Path("out.html").read_text(encoding="utf-8"))
    assert note in page and "If it holds numbers or dates, convert it" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "prize"], "Did you mean 'Price'?"),
        (["--exclude", "Price"], "is the target"),
        (["--output", "./in.csv", "--overwrite"], "never overwritten"),
        (["--report", "in.csv", "--overwrite"], "never overwritten"),
        (["--report", "mine.html"], "--overwrite"),
        (["--output", "out.pdf"], ".xlsx"),
        (["--encoding", "ascii"], "--encoding 'ascii'"),
        (["--sep", ","], "Row"),
        (["--report", "."], "is a folder"),
        (["--output", "mine.html/out.csv"], "mine.html/out.csv cannot be written"),
        (["--target", "kind", "--task", "regression"], "The target has the type"),
    ],
)
def test_an_error_is_one_line_and_harms_no_file(options, message, capsys):
    Path("mine.html").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert select(*options) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_message_names_the_commands_own_options(capsys):
    Path("in.csv").write_text("a,price\n1,2\n2,3\nlost,4\n")
    assert select() == 2
    assert (
        "--blanks 'lost' to read it as missing, --skip-rows 4, or --text 'a'"
        in capsys.readouterr().err
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("lost.csv", None, "There is no file lost.csv."),
        ("old.sav", "", "old.sav: .sav files cannot be read. Save it as .csv, .xlsx or .parquet."),
        ("t.csv", "text=1,b\n1,x\n2,x\n-x,y\n", "or --text 'text=1' to read categories."),
        ("t.csv", "a,b\n26.01.15,x\n", "Pass --day-first or --year-first."),
        ("t.csv", "a;b\n1.234;x\n2.500;y\n", "Pass --decimal '.' or --decimal ','."),
        ("t.csv", "a,a\n1,2\n", "Rename one, or pass --header."),
    ],
)
def test_a_message_about_the_file_reads_well(name, content, message, capsys):
    if content is not None:
        Path(name).write_text(content)
    assert main(["select", name, "--target", "b"]) == 2
    assert capsys.readouterr().err.endswith(f"{message}\n")
