"""What every figure shares: its colours, its frame, and how it is saved."""

import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf"}
GOOD, BAD, QUIET = "#14657a", "#c2620f", "#59646a"
COLOURS = [GOOD, BAD, "#6b4fa1", "#4d8a31", "#b03a64", QUIET, "#2f8fd0", "#9c8400"]
_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # A word with dollar signs is not a formula.
    "svg.fonttype": "none",  # Text stays text, in whatever script the viewer has fonts for.
    "svg.hashsalt": "headtail",
    "pdf.fonttype": 42,
}
_one_at_a_time = threading.Lock()  # matplotlib's settings belong to the whole process


@contextmanager
def _styled() -> Iterator[None]:
    from matplotlib import rc_context

    with _one_at_a_time, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def drawn(
    draw: Callable[["Figure"], object], ending: str, size: tuple[float, float] = (6, 3.6)
) -> bytes:
    """Call `draw` on a new figure of so many inches, and return it as SVG or PDF."""
    from matplotlib.figure import Figure

    with _styled():
        draw(figure := Figure(size, layout="constrained"))
        undated = {"Date" if ending == "svg" else "CreationDate": None}
        figure.savefig(file := io.BytesIO(), format=ending, metadata=undated)
    return file.getvalue()
