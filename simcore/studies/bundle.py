"""A bundle as a file: a zip archive that holds a whole study.

Format 1 has only the pairs that have a judgment or label. Format 2 adds the file of all pairs, and
the rest of the study in its description.
"""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from simcore.errors import InputError
from simcore.files.limits import check_size

FORMAT = 2
ABOUT, PAIRS, JUDGMENTS = "bundle.json", "pairs.tsv", "judgments.tsv"


@dataclass
class Bundle:
    name: str
    about: dict[str, Any]  # Nothing in it but its format has been checked.
    tables: list[Path]  # the pairs and then the judgments, where they have rows


def damaged(name: str) -> InputError:
    return InputError(name, None, f"has a damaged {ABOUT}. Export the bundle again.")


def write_bundle(stream: IO[bytes], about: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """Members are undated, so that the same study and run give the same bytes."""
    described = json.dumps({"format": FORMAT, **about}, ensure_ascii=False, indent=2, default=str)
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in {ABOUT: described.encode(), **files}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=3)


@contextmanager
def unbundled(path: Path) -> Iterator[Bundle | None]:
    """Yield the bundle, unpacked into a temporary folder, or None if the file is not one."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            bundle = _unpacked(path, Path(scratch))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(path.name, None, f"is a damaged archive ({error}).") from error
        yield bundle


def _unpacked(path: Path, scratch: Path) -> Bundle | None:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        # A bundle that was unpacked and packed again has its files in a folder.
        members = {member.filename.rpartition("/")[2]: member for member in archive.infolist()}
        if ABOUT not in members:
            return None
        check_size(path, sum(members[n].file_size for n in {ABOUT, PAIRS, JUDGMENTS} & {*members}))
        about = _about(path.name, archive.read(members[ABOUT]))
        names = [JUDGMENTS] if about["format"] == 1 else [PAIRS, JUDGMENTS]
        if missing := [name for name in names if name not in members]:
            raise InputError(path.name, None, f"is a bundle without its {missing[0]}.")
        first, *others = (Path(archive.extract(members[name], scratch)) for name in names)
        return Bundle(path.name, about, [first, *filter(_has_rows, others)])


def _has_rows(table: Path) -> bool:
    with table.open("rb") as file:
        file.readline()
        return bool(file.read(1))


def _about(name: str, described: bytes) -> dict[str, Any]:
    try:
        about = json.loads(described)
        is_newer = about["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise damaged(name) from None
    if is_newer:
        raise InputError(name, None, "is a bundle of a newer format. Upgrade Headtail.")
    return about
