"""The columns of a label file that name their source, such as imported:Concreteness.

A numeric column may give the label away, as a mean rating would. So it becomes a feature only if
its name declares it to be one.
"""

import re

from simcore.errors import InputError, quoted
from simcore.files.rows import Rows
from simcore.studies.other_columns import take_columns
from simcore.terms import IMPORTED, SOURCE_FEATURES

MOST_COLUMNS = 300
_NAME = re.compile(r"[\w.-]{1,64}")


def read_feature_columns(rows: Rows) -> None:
    """Take the declared columns out of `rows.others`, and read them as numbers."""
    names = {column: _declared(header, rows.name) for column, header in rows.others.items()}
    declared = {column: name for column, name in names.items() if name}
    if len(declared) > MOST_COLUMNS:
        raise InputError(rows.name, None, f"has over {MOST_COLUMNS} feature columns, the limit.")
    take_columns(rows, declared, Rows.numbers)


def _declared(header: str, file: str) -> str | None:
    """Return the feature that a header declares, in its standard spelling, or None."""
    kind, *parts = (part.strip() for part in header.split(":"))
    kind = kind.lower()
    if not parts or kind not in (IMPORTED, *SOURCE_FEATURES):
        return None
    if _NAME.fullmatch(parts[0]):
        if kind == IMPORTED and len(parts) == 1:
            return f"{kind}:{parts[0]}"
        for feature in SOURCE_FEATURES.get(kind, ()):
            if [part.lower() for part in parts[1:]] == [feature.lower()]:
                return f"{kind}:{parts[0]}:{feature}"
    raise InputError(
        file,
        None,
        f"the column {quoted(header)} is not a feature's name. Name a column of your own "
        f"{IMPORTED}:NAME, with up to 64 letters, digits, dots, hyphens and underscores.",
    )
