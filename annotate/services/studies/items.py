"""Making and filling a study with the items that a script sends. They are imported as a file is."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotate.models import Study, Table
from annotate.options.studies import ImportLabels
from annotate.services.studies import stepwise
from annotate.services.studies.importing import Imported, import_labels
from annotate.services.studies.study_settings import set_overlap
from simcore.studies.answers import answer_column
from simcore.studies.as_file import as_file
from simcore.studies.question_files import as_toml
from simcore.studies.questions import Question

Item = dict[str, Any]  # a row of a file of labels, with its `answer` under that name


def create_study(
    *,
    owner: User,
    name: str,
    question: Question,
    pairs: Sequence[Item],
    overlap: int,
    overlap_share: float,
    table: Table | None = None,
    seed: int = ImportLabels.seed,
) -> Study:
    """Make a study of the given pairs, or an empty one."""
    if pairs:
        with as_file("pairs", _json_lines(pairs, question)) as path:
            file = _saved_beside(path, question)
            given: dict[str, Any] = {"question": file, "table": table, "seed": seed}
            imported = import_labels(owner=owner, name=name, path=path, must_be_new=True, **given)
        study = imported.study
    else:
        recipe = {"seed": seed} | (table.provenance if table else {})
        study = Study(owner=owner, name=Study.free_name(name), table=table, recipe=recipe)
        study.question = question
        with stepwise.changing(study) as steps, steps.commit():
            pass
    set_overlap(study=study, overlap=overlap, overlap_share=overlap_share)
    return study


def add_items(*, study: Study, what: str, items: Sequence[Item], **given: Any) -> Imported:
    """Errors call the list `what`. `given` holds the fields of `ImportLabels`."""
    with as_file(what, _json_lines(items, study.question)) as path:
        return import_labels(owner=study.owner, name=study.name, into=study, path=path, **given)


def _json_lines(items: Sequence[Item], question: Question) -> bytes:
    names = {"answer": answer_column(question).lower()}
    rows = ({names.get(key, key): value for key, value in item.items()} for item in items)
    return "\n".join(map(json.dumps, rows)).encode()


def _saved_beside(path: Path, question: Question) -> Path:
    (file := path.with_name("question.toml")).write_text(as_toml(question), encoding="utf-8")
    return file
