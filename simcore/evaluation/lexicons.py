"""A wordnet's lexicon, and reading those that are installed for `wn`.

Nothing here writes to wn's data folder, changes its settings or uses its shared connection.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from simcore.errors import HeadtailError, InputError, quoted

HYPERNYMS = ("hypernym", "instance_hypernym")


@dataclass
class Lexicon:
    name: str  # id:version
    label: str
    requires: list[str]
    nouns: list[tuple[str, str]] = field(default_factory=list)  # written form, synset
    concepts: dict[str, str] = field(default_factory=dict)  # a synset's interlingual index
    hypernyms: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def require_wn() -> ModuleType:
    try:
        import wn
        import wn.lmf
        import wn.util
    except ImportError:
        message = "Wordnets need the wn library. Install Headtail with its `wordnet` extra."
        raise HeadtailError(message) from None
    return wn


def database_path() -> Path:
    return require_wn().config.database_path


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """wn's own connection can write, serves one thread, and takes a query for every synset."""
    path = database_path().resolve()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        cause = f"cannot be read ({error}). Give the wordnet's WN-LMF file instead."
        raise InputError(str(path), None, cause) from None


def installed() -> dict[str, str]:
    """Return the label of each installed lexicon, by id:version."""
    if not database_path().is_file():
        return {}
    with _database() as database:
        return dict(database.execute(_LEXICONS))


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


def read_installed(wanted: str) -> Lexicon:
    name = installed_name(wanted)
    with _database() as database:

        def rows(query: str) -> sqlite3.Cursor:
            own = "(SELECT rowid FROM lexicons WHERE id || ':' || version = :name)"
            return database.execute(query.format(own=own), {"name": name})

        lexicon = Lexicon(name, installed()[name], [other for (other,) in rows(_REQUIRES)])
        lexicon.nouns, lexicon.concepts = list(rows(_NOUNS)), dict(rows(_CONCEPTS))
        for synset, hypernym in rows(_HYPERNYMS):
            lexicon.hypernyms[synset].append(hypernym)
    return lexicon


_LEXICONS = """
    SELECT id || ':' || version, label FROM lexicons
    WHERE rowid NOT IN (SELECT extension_rowid FROM lexicon_extensions) ORDER BY 1"""
_REQUIRES = """
    SELECT provider_id || ':' || provider_version FROM lexicon_dependencies
    WHERE dependent_rowid = {own}"""
_NOUNS = """
    SELECT forms.form, synsets.id FROM senses
    JOIN synsets ON synsets.rowid = senses.synset_rowid
    JOIN entries ON entries.rowid = senses.entry_rowid
    JOIN forms ON forms.entry_rowid = entries.rowid
    WHERE senses.lexicon_rowid = {own} AND forms.lexicon_rowid = {own}
    AND coalesce(synsets.pos, entries.pos) = 'n'"""
_CONCEPTS = """
    SELECT synsets.id, ilis.id FROM synsets JOIN ilis ON ilis.rowid = synsets.ili_rowid
    WHERE synsets.lexicon_rowid = {own}"""
_HYPERNYMS = f"""
    SELECT source.id, target.id FROM synset_relations AS relation
    JOIN synsets AS source ON source.rowid = relation.source_rowid
    JOIN synsets AS target ON target.rowid = relation.target_rowid
    WHERE relation.lexicon_rowid = {{own}}
    AND relation.type_rowid IN (SELECT rowid FROM relation_types WHERE type IN {HYPERNYMS})"""
