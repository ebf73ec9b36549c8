"""A long list in a JSON file, of which a page needs only a few items."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np


class JsonList:
    """A list that has one item on each line. Release 0.1 wrote one line, read whole."""

    def __init__(self, path: Path) -> None:
        self._bytes = np.asarray(np.memmap(path, np.uint8, "r"))  # It outlasts the file's deletion.

    @cached_property
    def whole(self) -> list[Any]:
        return json.loads(self._bytes.tobytes())

    @cached_property
    def _commas(self) -> np.ndarray:
        """Where the commas between the items are. JSON allows no line feed inside a text."""
        return np.flatnonzero(self._bytes == ord("\n")) - 1

    def items_at(self, positions: Iterable[int]) -> list[Any]:
        if not len(commas := self._commas):
            return [self.whole[at] for at in positions]
        items = []
        for at in positions:
            start = commas[at - 1] + 1 if at else 1
            end = commas[at] if at < len(commas) else -1
            items.append(self._bytes[start:end].tobytes())
        return json.loads(b"[%s]" % b",".join(items))
