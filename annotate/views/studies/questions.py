"""The page on which a researcher chooses or writes the study's question."""

import io
from functools import partial

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from annotate.forms.questions import (
    GoodAnswersForm,
    ReplaceQuestionForm,
    SkipForm,
    WriteQuestionForm,
)
from annotate.models import Study
from annotate.services.studies import questions
from annotate.services.studies.study_settings import change_study
from annotate.views.access import opens
from annotate.views.form_pages import Section, sections_page
from simcore.studies.question_files import as_toml


@opens(Study)
def question_page(request: HttpRequest, study: Study) -> HttpResponse:
    question, replace = study.question, partial(questions.set_question, study=study)
    sections = {
        "write": Section(WriteQuestionForm, replace, WriteQuestionForm.initial_for(question)),
        "replace": Section(ReplaceQuestionForm, replace, {"question": question.name}),
        "good": Section(
            partial(GoodAnswersForm, question),
            partial(questions.set_good_answers, study=study),
            {"good": list(question.good)},
        ),
        "skip": Section(SkipForm, partial(change_study, study), {"offers_skip": study.offers_skip}),
    }
    context = {"question": question, "fixed_by": questions.what_fixes_the_question(study)}
    return sections_page(
        request, "studies/question.html", sections, study=study, pair=_a_pair(study), **context
    )


@require_POST
@opens(Study)
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    """Show the question that is being typed, or what is wrong with it. Nothing is stored."""
    form = WriteQuestionForm(data=request.POST)
    question = form.cleaned_data["question"] if form.is_valid() else None
    context = {"study": study, "pair": _a_pair(study), "question": question, "draft": form}
    return render(request, "studies/question_preview.html", context)


@opens(Study)
def download(request: HttpRequest, study: Study) -> FileResponse:
    file = io.BytesIO(as_toml(study.question).encode())
    return FileResponse(file, as_attachment=True, filename=f"{study}-question.toml")


def _a_pair(study: Study) -> tuple[str, str] | None:
    return study.sampled_pairs.order_by("serial").values_list("head", "tail").first()
