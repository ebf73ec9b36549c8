"""Options that several operations have."""

from typing import Any

from simcore.options import Options, option

MORE = "More options"
MOST_SEED = 2**32 - 1


def seed_option(default: int | None = 0, **details: Any) -> Any:
    return option(
        default,
        "The seed fixes the random choices, so the same seed gives the same result.",
        most=MOST_SEED,
        **details,
    )


class Reading(Options):
    """How to read a file of rows. Forms leave out `header`, which their preview asks about."""

    encoding: str | None = option(
        None,
        "Give this only if letters come out wrong. Examples are latin-1 and cp1250.",
        most=30,
        group=MORE,
    )
    header: bool | None = option(None, "Whether the first row names the columns.", group=MORE)


class Computing(Options):
    """Where the work runs. Only commands offer these, since they control the machine."""

    threads: int | None = option(None, least=1, unset="one for each core")
    scheduler: str | None = option(None, "Run on this Dask cluster.", metavar="ADDRESS")
