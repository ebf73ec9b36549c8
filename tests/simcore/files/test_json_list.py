import json

import pytest

from simcore.files.json_list import JsonList


@pytest.mark.parametrize("separator", [",\n", ", "])
@pytest.mark.parametrize("texts", [[], ["one"], ['", "', "a,\nb", "", "\\", "ä\u2028]"]])
def test_items_are_found_by_their_positions(tmp_path, texts, separator):
    path = tmp_path / "list.json"
    path.write_bytes(json.dumps(texts, ensure_ascii=False, separators=(separator, ":")).encode())
    stored = JsonList(path)

    assert stored.items_at(reversed(range(len(texts)))) == texts[::-1]
    assert stored.whole == texts
