"""Finding the texts that the code marks for translation."""

import re
from pathlib import Path

from babel.messages.extract import extract

ROOT = Path(__file__).resolve().parents[2]
_IN_TEMPLATE = re.compile(r"""\{% gettext (["'])(.+?)\1""")


def marked_texts():
    texts = []
    for path in sorted((ROOT / "templates").rglob("*.html")):
        texts += [found[2] for found in _IN_TEMPLATE.finditer(path.read_text("utf-8"))]
    for path in [ROOT / "simcore/studies/questions.py", *sorted((ROOT / "annotate").rglob("*.py"))]:
        if re.search(rb"\b(N_|gettext)\(", path.read_bytes()):
            with path.open("rb") as file:
                found = extract("python", file, keywords={"N_": None, "gettext": None})
                texts += [text for _, text, *_ in found]
    return list(dict.fromkeys(texts))
