"""Asking a language model a study's question, and storing its answers as a model's judgments."""

import html
import os
import re
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from django.db.models import F, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import strip_tags

from annotate.models import Annotator, Pair, Study
from annotate.models.studies import HIDDEN
from annotate.options.advisers import Ask
from annotate.services.sql import locked_study
from annotate.services.studies.dashboard import agreement_of
from annotate.services.studies.records import votes_of
from annotate.services.studies.stepwise import consistent_read
from simcore.errors import HeadtailError, quoted
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs.advisers import labelled_by_people, models_against_people
from simcore.runs.result import AnnotatorRates
from simcore.studies.advice import Advice, message_for, prompt_for, read_reply
from simcore.studies.language_model import ChatServer, ServerFailure
from simcore.words import normal

SHORT_AND_REPEATABLE = {"temperature": 0, "max_tokens": 64}


@dataclass(frozen=True)
class Asked(Result):
    annotator: str | None  # None while the model has never replied to this prompt
    answered: int  # this time
    unreadable: int  # this time
    first_unreadable: str | None
    remaining: int  # the pairs still without its answer
    earlier: list[str]  # the annotators that count too, and are this model asked in another way


@dataclass(frozen=True)
class _Adviser:
    """A model and the way that it is asked. It becomes an annotator with its first reply."""

    study: Study
    model: str
    settings: dict[str, Any]
    prompt: str
    guidelines: int

    def stored(self) -> Annotator | None:
        alike = self.study.annotators.filter(
            kind="model", model_name=self.model, prompt=self.prompt
        )
        return next((one for one in alike if one.model_settings == self.settings), None)

    def store(self, pair: Pair, advice: Advice | None, reply: str) -> None:
        with locked_study(self.study.pk):
            now = Study.objects.filter(pk=self.study.pk).exclude(name__startswith=HIDDEN).first()
            if now is None or prompt_for(now.question, "") != prompt_for(self.study.question, ""):
                raise HeadtailError(f"{self.study} was deleted, or its question was changed.")
            who = self.stored() or self._new_annotator()
            if who.judgments.filter(pair=pair).exists():  # Another command was quicker.
                return
            who.unreadable_replies.filter(pair=pair).delete()
            if advice is None:
                who.unreadable_replies.create(pair=pair, text=reply)
                return
            who.judgments.create(
                pair=pair, guidelines=self.guidelines, time=timezone.now(), **advice._asdict()
            )
            is_open = Pair.objects.filter(pk=pair.pk, missing__gt=0).exists()
            Annotator.objects.filter(pk=who.pk).update(
                answers=F("answers") + 1,
                done=F("done") + 1,
                done_open=F("done_open") + (1 if is_open else 0),
            )

    def _new_annotator(self) -> Annotator:
        own, plain = self.study.annotators, normal(self.model)
        names = chain([plain], (f"{plain} ({number})" for number in count(2)))
        return own.create(
            name=next(name for name in names if not own.filter(name=name).exists()),
            kind="model",
            model_name=self.model,
            model_settings=self.settings,
            prompt=self.prompt,
        )


def ask(*, study: Study, progress: Progress = silent, **given: Any) -> Asked:
    """Ask about each pair that lacks this model's answer. `given` holds the fields of `Ask`.

    Each reply is stored as it comes, so a stop loses nothing.
    """
    options = Ask(**given)
    adviser = _adviser(study, options)
    waiting = _waiting(adviser, options.labelled_only)[: options.limit]
    answered = 0
    unreadable: list[str] = []
    server = ChatServer(options.url, _key(options.key_env), options.timeout, options.retries)
    with closing(server):
        for done, pair_id in enumerate(waiting):
            progress("Asking", done / len(waiting))
            pair = study.pairs.get(pk=pair_id)
            message = message_for(adviser.prompt, pair.head, pair.tail, pair.examples)
            try:
                reply = server.reply_to(message, adviser.model, adviser.settings)
            except ServerFailure as failure:
                raise HeadtailError(
                    f"{failure}\nStopped after {done:,} of {len(waiting):,} pairs ({answered:,} "
                    f"answered, {len(unreadable):,} unreadable). Run it again to go on."
                ) from None
            advice = read_reply(reply.text, study.question) if reply.is_whole else None
            adviser.store(pair, advice, shown := server.shown(reply.text))
            if advice:
                answered += 1
            else:
                unreadable.append(shown)
    who = adviser.stored()
    counting = study.annotators.filter(model_name=adviser.model, excluded=False, done__gt=0)
    return Asked(
        annotator=who.name if who else None,
        answered=answered,
        unreadable=len(unreadable),
        first_unreadable=next(iter(unreadable), None),
        remaining=_unanswered(study, who).count(),
        earlier=[other.name for other in counting if other != who],
    )


def model_rates_of(study: Study) -> list[AnnotatorRates]:
    has_models = study.annotators.filter(kind="model").exists()
    return models_against_people(votes_of(study)) if has_models else []


def agreement_with_rates(study: Study) -> dict[str, Any]:
    """Return the study's agreement and, if there are any, the models' rates against people."""
    found = agreement_of(study).as_dict()
    if rated := model_rates_of(study):
        found["model_rates"] = [rates.as_dict() for rates in rated]
    return found


def _adviser(study: Study, options: Ask) -> _Adviser:
    if not options.model.strip() or not options.model.isprintable():
        raise HeadtailError("Give the model's name as the server knows it.")
    own = study.guidelines.first()
    parts = [] if own and own.replaces_standard else [_standard_guide(study)]
    if own and own.text:
        parts.append(own.text)
    prompt = prompt_for(study.question, "\n\n".join(parts))
    settings = {} if options.reasoning else SHORT_AND_REPEATABLE
    return _Adviser(study, options.model, settings, prompt, own.version if own else 1)


def _standard_guide(study: Study) -> str:
    """Return the guide that annotators read, in English and as plain text."""
    page = render_to_string("labelling/guide.html", {"study": study, "question": study.question})
    blocks = re.split("</p>|</dd>", page.replace("</dt>", ": "))
    lines = (" ".join(html.unescape(strip_tags(block)).split()) for block in blocks)
    return "\n".join(line.removesuffix(":") for line in lines if line)


def _key(variable: str | None) -> str:
    """No message repeats the variable's name, since someone may give the key in its place."""
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]+", key):
        raise HeadtailError(
            "The variable that --key-env names holds no key. Give its name without a $, and "
            "export it first."
        )
    return key


def _unanswered(study: Study, who: Annotator | None) -> QuerySet[Pair]:
    pairs = study.sampled_pairs
    return pairs.exclude(pk__in=who.judgments.values("pair")) if who else pairs


def _waiting(adviser: _Adviser, labelled_only: bool) -> list[int]:
    """List the pairs to ask about: new ones at random, and then those with unreadable replies."""
    study, who = adviser.study, adviser.stored()
    if who and who.excluded:
        raise HeadtailError(
            f"{quoted(who.name)} is excluded from {study}, so its answers would count for nothing. "
            "Include it again first."
        )
    with consistent_read(study):
        wanted = set(_unanswered(study, who).values_list("pk", flat=True))
    if labelled_only:
        wanted &= set(labelled_by_people(votes_of(study)).drop_nulls("Sense")["pair"])
    tried = list(who.unreadable_replies.values_list("pair", flat=True)) if who else []
    # Pairs have random ids.
    return sorted(wanted.difference(tried)) + [pair for pair in tried if pair in wanted]
