"""The one thing that a researcher should do next in a study.

The work goes in this order: gather labels, adjudicate ties, and then either estimate precision (in
a comparison) or train, build the thesaurus and export. The next step is the first that is not done.
"""

from dataclasses import dataclass

import polars as pl
from django.db.models import F, Q
from django.urls import reverse

from annotate.models import Annotator, PrecisionEstimate, Run, StoredThesaurus, Study
from simcore.defaults import FEWEST_LABELS
from simcore.errors import number_of
from simcore.runs.digest import labels_digest
from simcore.studies.labels import PairCounts, count_pairs
from simcore.terms import IMPORTED, kind_of

_PAIRS_LOOKED_AT = 500  # to tell whether the labelled pairs have variables


@dataclass(frozen=True)
class NextStep:
    sentence: str
    button: str
    view: str  # the name of the address that the button leads to
    is_action: bool = False  # The button acts at once. Otherwise it only opens a page.
    ending: str = ""  # what follows the address
    other_study: str = ""  # the name of the study that the button leads to, if it is another

    def address_in(self, study: Study) -> str:
        return reverse(self.view, args=[self.other_study or study.name]) + self.ending


def next_step(study: Study, pairs: pl.DataFrame) -> NextStep:
    """`pairs` are all the study's pairs, as `labelled` returns them."""
    counts = count_pairs(pairs)
    if not counts.pairs:
        return NextStep("The study has no pairs yet, so import some.", "Import", "import_labels")
    if step := _gathering(study, counts):
        return step
    if counts.tied:
        ties = number_of(counts.tied, "tie")
        sentence = f"Adjudicate {ties}: a pair has no label while its annotators are evenly split."
        return NextStep(sentence, "Adjudicate the ties", "adjudicate")
    if not counts.labelled:
        return _reopening("The study is closed and has no labels, so open it to gather some.")
    if run := _checked_run(study):
        sentence = "Read the precision of the thesaurus that this sample was drawn from."
        place = {"ending": f"?run={run.number}", "other_study": run.study.name}
        return NextStep(sentence, "Read the result", "thesaurus", is_action=False, **place)
    labels = pairs.drop_nulls("Sense")
    if study.drawn_from.count() > 1:
        return _comparing(study, labels)
    return _too_little_to_train(study, labels, counts) or _using_a_model(study, labels)


def _gathering(study: Study, counts: PairCounts) -> NextStep | None:
    """Return a step while pairs need judgments, unless the study has been closed."""
    if study.state == Study.State.CLOSED or not study.open_pairs:
        return None
    # Pairs with imported or a model's labels need people only if people have been asked.
    is_awaited = bool(study.crowd_token) or _has_annotators_at_work(study)
    waiting = study.open_pairs if is_awaited else counts.unjudged + counts.short
    if not waiting:
        return None
    pairs = number_of(waiting, "pair")
    if study.state == Study.State.PAUSED:
        return _reopening(f"The study is paused with {pairs} left to judge, so open it to go on.")
    if study.crowd_token:
        sentence = f"Share the crowd link, and wait for participants to judge {pairs}."
        return NextStep(sentence, "Show the crowd link", "team", ending="#crowd")
    if is_awaited:
        sentence = f"Send your annotators their links, and wait for them to judge {pairs}."
        if study.annotators.exclude(seen=None).filter(researcher=None).exists():
            sentence = f"Wait for your annotators, who have {pairs} left to judge."
        return NextStep(sentence, "Show their links", "team")
    if counts.labelled:
        sentence = (
            f"Invite someone to judge {pairs}, or close the study in Settings to go on with the "
            "labels that it has."
        )
    else:
        sentence = f"Invite someone to judge {pairs}, or label them yourself."
    return NextStep(sentence, "Invite annotators", "team")


def _has_annotators_at_work(study: Study) -> bool:
    """Whether someone who has been invited can still be given a pair."""
    only_imported = Q(seen=None, answers__gt=0)
    return (
        study.annotators.filter(kind="person", researcher=None, completed=None)
        .filter(Q(quota=None) | Q(done__lt=F("quota")), done_open__lt=study.open_pairs)
        .exclude(only_imported | Q(revoked=True) | Q(excluded=True))
        .exclude(comprehension=Annotator.Comprehension.FAILED)
        .exists()
    )


def _reopening(sentence: str) -> NextStep:
    return NextStep(sentence, "Open the study", "set_state", is_action=True, ending="?state=open")


def _checked_run(study: Study) -> Run | None:
    """If the study is a sample from a run's thesaurus, return that run."""
    if "checks" not in study.recipe:
        return None
    source = study.recipe.get("table", {})
    runs = Run.objects.filter(study__name=source.get("thesaurus_of"), number=source.get("run"))
    # A later run belongs to another study that has since taken the name.
    return runs.filter(created__lte=study.created).only("study", "number").first()


def _comparing(study: Study, labels: pl.DataFrame) -> NextStep:
    estimates = PrecisionEstimate.objects.filter(study=study)
    digest = estimates.values_list("labels_digest", flat=True).first()
    if digest is None:
        sentence = "Estimate each table's precision from the labels, to see which table is best."
        return NextStep(sentence, "Estimate precision", "precision", is_action=True)
    if digest != labels_digest(labels):
        sentence = "The labels have changed since precision was estimated, so estimate it again."
        return NextStep(sentence, "Estimate again", "precision", is_action=True)
    sentence = "Read each table's precision, and whether the tables really differ."
    return NextStep(sentence, "Read the comparison", "precision")


def _too_little_to_train(study: Study, labels: pl.DataFrame, counts: PairCounts) -> NextStep | None:
    # Ids are random, so the lowest ones are a random sample.
    some = study.pairs.filter(pk__in=labels["pair"].bottom_k(_PAIRS_LOOKED_AT).to_list())
    if not some.exclude(variables={}).exists():
        sentence = (
            "Export the labels, or import the file again with a table to get the variables that "
            "a model needs."
        )
        return NextStep(sentence, "Export the labels", "exports")
    senses = labels.filter(Split="train")["Sense"]
    if len(senses) < FEWEST_LABELS:
        cause = (
            f"A model needs {FEWEST_LABELS} labelled training pairs and the study has {len(senses)}"
        )
    elif senses.n_unique() == 1:
        cause = f"A model needs both good and bad training pairs, and all of these are {senses[0]}"
    else:
        return None
    if counts.unjudged:
        return _reopening(f"{cause}, so open the study to label more.")
    if study.table_id:
        return NextStep(f"{cause}, so add more.", "Add pairs", "study_settings", ending="#pairs")
    return NextStep(f"{cause}, so import more.", "Import labels", "import_labels")


def _using_a_model(study: Study, labels: pl.DataFrame) -> NextStep:
    run = study.runs.only("study", "number", "labels_digest").first()
    if run is None:
        sentence = f"Train the models on the {len(labels):,} labels, to see how good they are."
        return NextStep(sentence, "Train the models", "retrain", is_action=True)
    if run.labels_digest != labels_digest(labels):
        sentence = f"The labels have changed since run {run.number}, so train the models again."
        return NextStep(sentence, "Train again", "retrain", is_action=True)
    is_built = StoredThesaurus.objects.filter(run=run).exists()
    if study.table_id and not is_built and not _learnt_from_imported_columns(run):
        sentence = (
            f"Build the thesaurus, in which the model of run {run.number} chooses each word's "
            "best neighbours."
        )
        return NextStep(sentence, "Build the thesaurus", "build_thesaurus", is_action=True)
    results = "the labels, the rates and the thesaurus" if is_built else "the labels and the rates"
    return NextStep(f"Everything is up to date, so export {results}.", "Choose files", "exports")


def _learnt_from_imported_columns(run: Run) -> bool:
    """Only the study's own pairs have such columns, so the model cannot build a thesaurus."""
    return IMPORTED in map(kind_of, run.report.about[run.report.recommended].variables)
