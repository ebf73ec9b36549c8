"""Byblo's working files, in which numbers stand for the words."""

import re

import polars as pl

from simcore.errors import InputError

_WORKING_FILE = re.compile(r"(.+\.(events|sims))((?:\.filtered|\.neighbours)?)(\.(gz|xz|bz2))?")


def refuse_number_coded(file: str, words: pl.DataFrame) -> None:
    """Refuse a file that is named as Byblo names them, if its `words` are all whole numbers."""
    named = _WORKING_FILE.fullmatch(file)
    if (
        not named
        or not words.select(pl.all_horizontal(pl.all().str.contains(r"^-?\d*$").all())).item()
    ):
        return
    stem, kind, stage = named.group(1, 2, 3)
    readable = (
        f"{stem}.neighbours.strings, which Byblo writes beside it"
        if kind == "sims"
        else f"{stem}{stage}.strings, which Byblo's tool unindex-events makes of it"
    )
    raise InputError(file, None, f"holds Byblo's numbers in place of words. Use {readable}.")
