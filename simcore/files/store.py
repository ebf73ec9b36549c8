"""Immutable folders of memory-mapped arrays and JSON, with a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from simcore.errors import HeadtailError
from simcore.files.atomic import atomic_file, draft_of

FORMAT = 1


def save_folder(folder: Path | str, about: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
    """Write arrays as .npy and all else as JSON. The folder appears whole or not at all."""
    folder = Path(folder)
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise HeadtailError(f"{folder} exists already. Choose another name, or delete it first.")
    with draft_of(folder) as draft:
        draft.mkdir(parents=True)
        for name, part in {**parts, "about": {"format": FORMAT, **about}}.items():
            is_array = isinstance(part, np.ndarray)
            with atomic_file(draft / f"{name}.{'npy' if is_array else 'json'}") as file:
                if is_array:
                    np.save(file, part, allow_pickle=False)
                else:
                    # With one item on each line, `JsonList` can read single items.
                    text = json.dumps(part, ensure_ascii=False, separators=(",\n", ": "))
                    file.write(text.encode())


class Folder:
    """A folder written by `save_folder`."""

    def __init__(self, path: Path | str) -> None:
        self.path = path = Path(path)
        if not (path / "about.json").is_file():
            raise HeadtailError(f"{path} is missing, or holds no counts or table.")
        self.about: dict[str, Any] = self.json("about")
        if self.about["format"] > FORMAT:
            raise HeadtailError(
                f"{path} has format {self.about['format']}, and this Headtail reads up to "
                f"format {FORMAT}. Upgrade Headtail to open it."
            )

    def array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self.path / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def json(self, name: str) -> Any:
        return json.loads((self.path / f"{name}.json").read_bytes())
