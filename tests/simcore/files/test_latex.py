"""LaTeX tables are really compiled, in a plain article that loads only booktabs."""

import re
import shutil
import subprocess

import pytest

import simcore
from simcore.evaluation.report import sweep_latex
from simcore.files import latex, latex_text
from tests.support.gold import toy_files

NAMES = [
    "news_2024",
    "W" * 64,
    "helsingin-sanomat_1995-1997.nouns.dependency.radius-frequency-v2",
    "ελληνικό-σώμα-κειμένων" * 3,
    "национальный_корпус_ЖЩШЮ" * 2,
    "المدونة_العربية_الكبرى" * 3,
    "现代汉语平衡语料" * 8,
    "tiếng-Việt-ðþąę",
    "[<b>&\\input{x}$~^%#\x07\n*",
]


def compiled(tmp_path, body, points=10):
    """Return the complaints in pdfLaTeX's log."""
    found = (
        shutil.which("pdflatex")
        and subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).stdout
    )
    if not found:
        pytest.skip("Install LaTeX with booktabs (texlive-latex-recommended) to run this.")
    start = rf"\documentclass[{points}pt]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-draftmode", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text("latin-1")
    return re.findall(r"^!.*|Overfull.*|Float too large.*|Missing character.*", log, re.M)


def test_the_log_shows_a_table_that_is_too_wide_or_in_another_script(tmp_path):
    wide = latex.table("", ["Name"], [["x"]]).replace("\nx", "\nж" + "W" * 64)
    assert {complaint.split()[0] for complaint in compiled(tmp_path, wide)} == {"!", "Overfull"}


@pytest.mark.parametrize("points", [10, 11, 12])
def test_tables_fit_the_page_whatever_their_names(tmp_path, points):
    rate = latex.Estimate(0.888, ["0.88–0.88", "(88,888)"], is_best=True)
    titles = ["Overall", *["Predicted good (precision)"] * 4]
    interval = "0.888 (0.888 to 0.888)"
    tables = [
        latex.table(NAMES[1], ["Model", *titles], [[name, *[rate] * 5] for name in NAMES]),
        latex.table(
            " ".join(NAMES[2:7]),
            ["Table", "Minus", "Labels", "Precision", "From the labels alone"],
            [[name, name, 88888, interval, interval] for name in NAMES],
            left=2,
        ),
        latex.table(
            "", ["Letter", "Share"], [[c * 90, -0.5] for c in sorted(latex_text._PRINTABLE)]
        ),
        latex.table("", ["Letter", "Share"], [[chr(c) * 130, None] for c in range(33, 127)]),
    ]
    assert compiled(tmp_path, "\n".join(tables), points) == []


def test_a_large_sweep_fits_on_every_kind_of_gold_standard(tmp_path, toy_table):
    pytest.importorskip("wn")
    files = toy_files(tmp_path).items()
    golds = {NAMES[3 + n]: getattr(simcore, f"read_{k}")(path) for n, (k, path) in enumerate(files)}
    report = simcore.sweep([simcore.Setting("toy")], {"toy": toy_table}, golds).as_dict()
    how = {"min_cell": 10, "min_row_sum": 1000, "measure": "variational", "weight": "frequency"}
    report["settings"] = [{"source": name, **how} for name in NAMES * 3]
    for found in report["golds"].values():
        found["results"] *= len(report["settings"])

    assert compiled(tmp_path, sweep_latex(report)) == []


def test_a_table_in_several_parts_keeps_every_number_beside_its_name():
    rows = [[f"name{row}", *(1000 * row + at for at in range(30))] for row in range(1, 100)]
    text = latex.table("Many.", ["Name", *["N"] * 30], rows)

    found = {}
    for name, numbers in re.findall(r"^(name\d+) & (.*) \\\\$", text, re.M):
        found.setdefault(name, [name]).extend(map(int, numbers.split(" & ")))
    assert list(found.values()) == rows
    assert "Many. Part 2 of" in text


def test_a_name_in_another_script_is_kept_beside_its_latin_spelling():
    text = latex.table("", ["Name", "N"], [["новости", 1], ["pöytä", 2]])

    assert r"\nonlatin{новости}{novosti} & 1" in text and "\npöytä & 2" in text
