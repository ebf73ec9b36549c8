"""A command's standard output and standard error."""

import errno
import io
import os
import sys
from typing import Any, TextIO

_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as EINVAL.


class _Output(io.FileIO):
    """Discards what is written after the reader of a pipe has gone, as `head` does early."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_HAS_GONE:
                raise
            return len(data)


def prepare_streams() -> None:
    """Print words of any script, and let the work finish even if nobody reads what it prints."""
    sys.stdout = _prepared(sys.stdout, sys.__stdout__)
    sys.stderr = _prepared(sys.stderr, sys.__stderr__)


def _prepared(stream: TextIO | None, original: object) -> TextIO:
    if stream is None:  # The command was started with this stream closed.
        stream = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    elif stream is original and not stream.isatty():
        stream = io.TextIOWrapper(io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False)))
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return stream
