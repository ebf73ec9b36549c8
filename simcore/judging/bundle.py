"""A bundle as a file: a zip archive of a study, which an import reads like any file of labels."""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from simcore.errors import InputError
from simcore.files.limits import check_size
from simcore.terms import NAME_RULES

FORMAT = 1
ABOUT, JUDGMENTS = "bundle.json", "judgments.tsv"


def write_bundle(stream: IO[bytes], about: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """Members are undated, so that the same study and run give the same bytes."""
    described = json.dumps({"format": FORMAT, **about}, ensure_ascii=False, indent=2).encode()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in {ABOUT: described, **files}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=3)


@contextmanager
def unbundled(path: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the file of labels to read, and what a new study's recipe takes from a bundle.

    Any file but a bundle is yielded as it is.
    """
    with tempfile.TemporaryDirectory() as scratch:
        try:
            found = _unpacked(path, Path(scratch))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(path.name, None, f"is a damaged archive ({error}).") from error
        yield found or (path, {})


def _unpacked(path: Path, scratch: Path) -> tuple[Path, dict[str, Any]] | None:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        # A bundle that was unpacked and packed again has its files in a folder.
        members = {member.filename.rpartition("/")[2]: member for member in archive.infolist()}
        if ABOUT not in members:
            return None
        if JUDGMENTS not in members:
            raise InputError(path.name, None, f"is a bundle without its {JUDGMENTS}.")
        check_size(path, members[ABOUT].file_size + members[JUDGMENTS].file_size)
        recipe = _recipe(path.name, archive.read(members[ABOUT]))
        return Path(archive.extract(members[JUDGMENTS], scratch)), recipe


def _recipe(name: str, described: bytes) -> dict[str, Any]:
    """Keep just the settings that retraining and predicting go by."""
    try:
        about = json.loads(described)
        if about["format"] > FORMAT:
            raise InputError(name, None, "is a bundle of a newer format. Upgrade Headtail.")
        recipe = {key: about["recipe"][key] for key in {"max_rank", "names"} & {*about["recipe"]}}
        recipe["run_seed"] = about["run"]["seed"] if about["run"] else 0
        numbers = (recipe["run_seed"], recipe.get("max_rank", 1))
        is_sound = all(type(number) is int and 0 <= number < 2**32 for number in numbers)
        if is_sound and recipe.get("names", "auto") in NAME_RULES:
            return recipe
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(name, None, f"has a damaged {ABOUT}. Export the bundle again.")
