from dataclasses import dataclass

import pytest

from simcore.results import Result


@dataclass(frozen=True)
class Node(Result):
    n: int
    children: tuple = ()


def test_a_result_reads_as_a_mapping_of_its_fields_only():
    result = Node(1)
    assert result["n"] == result.get("n") == 1
    assert {**result} == {"n": 1, "children": ()}
    with pytest.raises(KeyError):
        result["as_dict"]


def test_nested_results_become_plain_dicts():
    nested = Node(1, ({"a": Node(2)},)).as_dict()
    assert nested == {"n": 1, "children": [{"a": {"n": 2, "children": []}}]}
