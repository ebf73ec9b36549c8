import re
from xml.etree import ElementTree

import pytest

from simcore.figures import Axis, Figure, Line, Panel, bars, dots, named_rows

SVG = "{http://www.w3.org/2000/svg}"


def parsed(*marks, x=None, y=None):
    panel = Panel(marks, x or Axis("Across"), y or Axis("Up"))
    return ElementTree.fromstring(Figure([panel], (5, 3)).file("svg"))


def texts(svg):
    return {t.text: (float(t.get("x")), float(t.get("y"))) for t in svg.iter(f"{SVG}text")}


def places_of_dots(svg):
    return [(float(dot.get("x")), float(dot.get("y"))) for dot in svg.iter(f"{SVG}use")]


@pytest.mark.parametrize(
    ("log", "values"), [(False, [0.2, 0.4, 0.8]), (True, [1, 100, 10_000]), (True, [1, 2, 20])]
)
def test_a_dot_lies_at_the_ticks_of_its_values(log, values):
    svg = parsed(dots(dict(enumerate(values))), x=Axis(log=log), y=named_rows(["a", "b", "c"]))

    found, written = places_of_dots(svg), texts(svg)

    assert [x for x, _ in found] == pytest.approx([written[f"{v:,}"][0] for v in values])
    assert [y for _, y in found] == pytest.approx([written[name][1] for name in "abc"], abs=4)
    assert found[0][1] < found[1][1]  # The first row is at the top.


def test_a_long_name_widens_the_figure_and_stays_text():
    name = "<b>$x$ " * 30 + "語"

    svg = parsed(bars({0: (1, 2)}), y=named_rows([name]))

    width, (right_end, _) = float(svg.get("width").removesuffix("pt")), texts(svg)[name]
    assert 4 * len(name) < right_end < width - 100


@pytest.mark.parametrize("values", [[], [1], [3, 3], [3, 4], [1e-9, 1e30], [float("nan")]])
@pytest.mark.parametrize("log", [False, True])
def test_odd_values_still_give_a_few_ticks_and_no_undefined_place(values, log):
    svg = parsed(Line(values, values, dots=3), x=Axis(log=log), y=Axis(ticks={}))

    assert 1 <= len(texts(svg)) <= 9
    assert not re.search(rb"\b(nan|inf)\b", ElementTree.tostring(svg))


def test_a_figure_gives_the_same_file_each_time():
    figure = Figure([Panel([Line([1, 2], [3, 4], label="a line")], Axis(), Axis())], (3, 2))

    for ending, start in (("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert figure.file(ending) == figure.file(ending)
        assert figure.file(ending).startswith(start)
