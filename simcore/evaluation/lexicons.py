"""A wordnet's lexicon, and the lexicons that are installed for `wn`."""

import sqlite3
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from simcore.errors import HeadtailError, InputError, quoted


class Sense(NamedTuple):
    entry: str
    synset: str
    number: int  # 1 for the entry's first sense


@dataclass
class Lexicon:
    """What Headtail needs of a lexicon. The keys are the ids of its entries and synsets."""

    name: str  # id:version
    label: str
    requires: list[str]
    extends: str | None
    senses: list[Sense] = field(default_factory=list)
    forms: dict[str, list[str]] = field(default_factory=dict)  # an entry's lemma comes first
    tags: dict[str, str] = field(default_factory=dict)  # n, v, a, s, r and so on
    concepts: dict[str, str] = field(default_factory=dict)  # a synset's interlingual index
    hypernyms: dict[str, list[str]] = field(default_factory=dict)

    def add_extension(self, extension: "Lexicon") -> None:
        """Take in an extension's words, senses and relations. Its senses follow the base's."""
        last = max((sense.number for sense in self.senses), default=0)
        self.senses += [sense._replace(number=last + sense.number) for sense in extension.senses]
        self.requires += extension.requires
        self.tags |= extension.tags
        self.concepts |= extension.concepts
        for entry, forms in extension.forms.items():
            self.forms.setdefault(entry, []).extend(forms)
        for synset, hypernyms in extension.hypernyms.items():
            self.hypernyms.setdefault(synset, []).extend(hypernyms)


def require_wn() -> ModuleType:
    try:
        import wn
        import wn.lmf
        import wn.util
    except ImportError:
        message = "Wordnets need the wn library. Install Headtail with its `wordnet` extra."
        raise HeadtailError(message) from None
    return wn


@contextmanager
def _installed_lexicons() -> Iterator[dict[str, Any]]:
    """Yield wn's lexicons by id:version, and turn its errors into ours."""
    wn = require_wn()
    # wn keeps one connection for the process, and the server asks from many threads.
    wn.config.allow_multithreading = True
    database = wn.config.database_path
    try:
        # wn warns of lenders that are not installed, which may yet be given as files.
        with warnings.catch_warnings(action="ignore", category=wn.WnWarning):
            # Asking wn would create its database if there is none.
            found = wn.lexicons() if database.is_file() else []
        yield {lexicon.specifier(): lexicon for lexicon in found}
    except (wn.Error, sqlite3.Error) as error:
        cause = f"cannot be read ({error}). Give the wordnet's WN-LMF file instead."
        raise InputError(database.name, None, cause) from None


def installed() -> dict[str, str]:
    """Return the label of each installed lexicon, by id:version."""
    with _installed_lexicons() as lexicons:
        return {name: lexicons[name].label for name in sorted(lexicons)}


def installed_name(wanted: str) -> str:
    """Return the id:version of the one installed lexicon that an id or id:version names."""
    names = list(installed())
    found = [name for name in names if wanted in (name, name.partition(":")[0])]
    if len(found) > 1:
        raise HeadtailError(f"Name one version of {quoted(wanted)}: {', '.join(found)}.")
    if not found:
        raise HeadtailError(
            f"{quoted(wanted)} is neither a file nor an installed lexicon. "
            f"Installed: {', '.join(names) or 'none'}."
        )
    return found[0]


@contextmanager
def exported(wanted: str) -> Iterator[Path]:
    """Yield an installed lexicon as a temporary WN-LMF file."""
    name = installed_name(wanted)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "installed-lexicon.xml")
        with _installed_lexicons() as lexicons:
            require_wn().export([lexicons[name]], path)
        yield path
