"""Asking before a piece of work is deleted."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from annotate.forms.fields import Form
from annotate.models import Job
from annotate.services.jobs import queue
from annotate.services.maintenance.deleting import DELETABLE, Deletable, loss_of
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, posted
from simcore.words import normal

# The start of each kind's addresses, and its folder of templates.
PLURALS = {noun: f"{noun.removesuffix('s')}s" for noun in DELETABLE} | {"study": "studies"}


class DeleteForm(Form):
    """Judgments go only if the study's name is typed, and only as many as the page showed."""

    labour = forms.IntegerField(widget=forms.HiddenInput, min_value=0)
    name = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, work: Deletable, labour: int, **bound: Any) -> None:
        super().__init__(initial={"labour": labour}, **bound)
        self.work, self.at_stake = work, labour
        self.fields["name"].label = f"Type “{work}” to confirm that its judgments are to go too"
        if not labour:
            self.fields.clear()

    def clean(self) -> None:
        if self.at_stake > self.cleaned_data.get("labour", 0):
            self.data = {"labour": self.at_stake}
            raise forms.ValidationError("More judgments have come in. Look again, then confirm.")

    def clean_name(self) -> None:
        if normal(self.cleaned_data["name"]) != self.work.name:
            raise forms.ValidationError("That is not the study's name.")


def delete(request: HttpRequest, work: Deletable) -> HttpResponse:
    if work.owner != request.user:
        raise PermissionDenied
    loss, noun = loss_of(work), work._meta.verbose_name
    form = DeleteForm(work, loss.labour, **({} if loss.obstacle else posted(request)))

    def start(**_: Any) -> Job:
        title, by = f"Delete the {noun} {work}", researcher(request)
        return queue.start(title, Job.Task.DELETE, by, work=work, labour=loss.labour)

    folder = "evaluation/" if work.noun in ("gold", "sweep") else ""
    base = f"{folder}{PLURALS[work.noun]}/base.html"
    context = {work.noun: work, "work": work, "noun": noun, "loss": loss, "base": base}
    return form_page(request, "maintenance/delete.html", form, start, **context)


VIEWS = {noun: opens(model)(delete) for noun, model in DELETABLE.items()}
