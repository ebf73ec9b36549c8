"""Failures that a user can mend. Their messages are shown as they are, without a traceback."""

from collections.abc import Collection, Sequence

SHOWN_PROBLEMS = 20


class HeadtailError(Exception):
    """A request that cannot be met, such as a file that cannot be read.

    Parameters
    ----------
    *args : str
        The message, which names the cause and the way out.

    Examples
    --------
    >>> try:
    ...     simcore.read_counts("missing.tsv")
    ... except simcore.HeadtailError as error:
    ...     print(error)
    missing.tsv: cannot be read: No such file or directory.
    """


class InputError(HeadtailError):
    """A file that cannot be read, with the line at fault where there is one."""

    def __init__(self, file: str, line: int | None, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}"


def refuse_lines(file: str, problems: Sequence[tuple[int, str]], total: int | None = None) -> None:
    """Raise one error that lists the first bad lines of a file, if it has any."""
    if not problems:
        return
    (line, cause), *rest = sorted(problems)[:SHOWN_PROBLEMS]
    lines = [cause, *(str(InputError(file, *problem)) for problem in rest)]
    if unlisted := (total or len(problems)) - len(lines):
        lines.append(f"… and {unlisted:,} more.")
    raise InputError(file, line, "\n".join(lines))


def require_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise HeadtailError(f"There is no {what} “{value}”. Choose from {', '.join(choices)}.")


def quoted(text: str) -> str:
    """Return a user's text in quotation marks, cut to a length that suits a message."""
    return f"“{text[:57]}…”" if len(text) > 60 else f"“{text}”"


def number_of(count: int, one: str, many: str = "") -> str:
    """Return "1 pair" or "2 pairs". Give `many` if the plural does not just add an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def cause_of(error: BaseException) -> str | None:
    """Put a failure that a user can mend into words. A fault in the program gives None."""
    if isinstance(error, HeadtailError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Raise the cut-offs, or use a larger machine."
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    return None
