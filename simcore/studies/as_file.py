"""Rows that a program holds are read as a file, so that they get the same checks as any other."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from simcore.errors import HeadtailError, InputError


@contextmanager
def as_file(name: str, content: bytes) -> Iterator[Path]:
    """Give the path of a temporary file of JSON Lines or Parquet, which has a line for each row.

    An error names a row as a program would: the third line becomes `name[2]`.
    """
    with TemporaryDirectory() as folder:
        (path := Path(folder) / name).write_bytes(content)
        try:
            yield path
        except InputError as error:
            line = re.compile(rf"^{name}, line (\d+)", re.MULTILINE)
            message = line.sub(lambda found: f"{name}[{int(found[1]) - 1}]", str(error))
            raise HeadtailError(message) from None
