"""Users' text in LaTeX: escaped, printable in any script, measured and broken into lines."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from anyascii import anyascii

# A plain article has no font for other scripts. pdfLaTeX then stops with an error, and XeLaTeX
# and LuaLaTeX leave the letters out. So such a word is given twice, and the author chooses.
NONLATIN = r"\nonlatin"
NONLATIN_DEFINITION = "\n".join(
    [
        "% Words in other scripts are printed in plain Latin letters. If your document has fonts",
        rf"% for them, put \newcommand{{{NONLATIN}}}[2]{{#1}} in its preamble.",
        rf"\providecommand{{{NONLATIN}}}[2]{{#2}}",
    ]
)

_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "−": "$-$"}
)
# The letters and marks that LaTeX's default fonts can print, beside ASCII.
_PRINTABLE = frozenset(
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĀāĂăĆćČčĎďĒēĖėĚěĞğĢģĪīİıĶķĹĺĻļĽľŁłŃńŅņŇňŌōŐőŒœŔŕŘřŚśŞşŠšŢţŤťŪūŮůŰűŴŵŶŷŸŹźŻżŽžȘșȚț–−—‘’“”"
)
# The widest of each group of characters in Computer Modern, in ems. Other letters and signs
# take 0.6 em, or 0.85 if they are capitals.
_WIDTHS = {
    **dict.fromkeys(" .,:;!'-[]ijl", 0.36),
    **dict.fromkeys("()frstI", 0.42),
    **dict.fromkeys("0123456789acegoz/*–", 0.54),
    **dict.fromkeys("mwŵæœ+=<>&@#%−_", 0.89),
    **dict.fromkeys("MWŴÆŒ—", 1.1),
}
LONGEST_WORD = 8  # ems
# A line may end after a space, or after the mark between two parts of a name.
_PIECE = re.compile(r".+?(?:\s+|(?<=\w)[-_/](?=\w)|$)")


def _is_printable(text: str) -> bool:
    return all(" " <= letter <= "~" or letter in _PRINTABLE for letter in text)


def _in_latin_letters(text: str) -> str:
    spelt = (letter if _is_printable(letter) else anyascii(letter) for letter in text)
    return "".join(filter(_is_printable, spelt))


def _literal(text: str) -> str:
    # LaTeX would join two dashes into a longer one.
    parts = re.split(r"(?<=[-–])(?=[-–])", text)
    return r"\/".join(part.translate(_ESCAPES) for part in parts)


def escaped(text: str) -> str:
    """Return LaTeX that prints the text, on one line."""

    def word(given: str) -> str:
        original = _literal("".join(filter(str.isprintable, given)))
        if _is_printable(given):
            return original
        return f"{NONLATIN}{{{original}}}{{{_literal(_in_latin_letters(given))}}}"

    line = " ".join(map(word, text.split()))
    # After a line's \\ these would be read as its options.
    return "{}" + line if line.startswith(("[", "*")) else line


def width_of(text: str) -> float:
    """Estimate the width in ems, on the generous side, in whichever script it is printed."""
    return sum(map(_width_of_letter, text))


@cache
def _width_of_letter(letter: str) -> float:
    if _is_printable(letter):
        return _WIDTHS.get(letter, 0.85 if letter.isupper() else 0.6)
    is_wide = letter.isupper() or unicodedata.east_asian_width(letter) in ("W", "F")
    return max(1.1 if is_wide else 0.8, width_of(_in_latin_letters(letter)))


def pieces(text: str) -> Iterator[str]:
    """Split the text wherever a line may end. A very long word is cut."""
    for found in _PIECE.findall(" ".join(text.split())):
        piece = ""
        for letter in found:
            if piece and width_of((piece + letter).rstrip()) > LONGEST_WORD:
                yield piece
                piece = ""
            piece += letter
        yield piece


def wrapped(text: str, most: float) -> list[str]:
    """Break the text into lines of at most so many ems, as far as its words allow."""
    lines = [""]
    for piece in pieces(text):
        if lines[-1] and width_of((lines[-1] + piece).rstrip()) > most:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]
