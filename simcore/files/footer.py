"""How large a Parquet file is once unpacked. Its footer says so, but polars does not pass it on.

The footer is a structure in Thrift's compact protocol, whose fields have numbers, not names.
"""

import io
from pathlib import Path
from typing import Any

_ROW_GROUPS, _COLUMNS, _ABOUT_COLUMN, _UNPACKED_SIZE = 4, 1, 3, 6
_MOST_FOOTER = 2**24


def unpacked_size(path: Path) -> int:
    """Raises ValueError if the footer is damaged."""
    with path.open("rb") as file:
        file.seek(-8, io.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        if file.read() != b"PAR1" or length > _MOST_FOOTER:
            raise ValueError("it is damaged or cut short")
        file.seek(-8 - length, io.SEEK_END)
        footer = io.BytesIO(file.read(length))
    try:
        groups = _structure(footer)[_ROW_GROUPS]
        return sum(c[_ABOUT_COLUMN][_UNPACKED_SIZE] for group in groups for c in group[_COLUMNS])
    except (LookupError, TypeError, OverflowError, RecursionError):
        raise ValueError("its footer is damaged") from None


def _structure(data: io.BytesIO) -> dict[int, Any]:
    fields, number = {}, 0
    while mark := data.read(1)[0]:
        step, kind = divmod(mark, 16)
        number = number + step if step else _unsigned(data) >> 1
        fields[number] = kind == 1 if kind <= 2 else _value(data, kind)
    return fields


def _value(data: io.BytesIO, kind: int) -> Any:
    match kind:
        case 1 | 2 | 3:  # a truth value in a list, or a byte
            return data.read(1)[0]
        case 4 | 5 | 6:  # whole numbers, with the sign in the last bit
            return _unsigned(data) >> 1
        case 7:
            return data.read(8)[7]
        case 8:
            return data.read(_unsigned(data))
        case 9 | 10:
            size, kind = divmod(data.read(1)[0], 16)
            return [_value(data, kind) for _ in range(_unsigned(data) if size == 15 else size)]
        case 12:
            return _structure(data)
    raise LookupError(kind)


def _unsigned(data: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        more, bits = divmod(data.read(1)[0], 128)
        number |= bits << shift
        if not more:
            break
    return number
