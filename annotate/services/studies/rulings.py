"""A researcher's rulings on pairs. All of them stay on record, and the latest on a pair stands."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Count

from annotate.models import Judgment, Pair, Ruling, Study
from annotate.services.studies.running_totals import FILLS_A_PLACE
from simcore.errors import require_choice

RULINGS_PER_PAGE = 20


class ListedRuling(NamedTuple):
    ruling: Ruling
    stands: bool  # whether it is the latest on its pair, and no withdrawal
    changed_votes: dict[str, int] | None  # today's, if it stands and they have changed since


def rule(*, pair: Pair, answer: str, by: User) -> Ruling:
    """Decide a pair's label. No judgment changes, and a later ruling replaces this one."""
    require_choice("answer", answer, pair.study.question.values)
    votes = _votes([pair])[pair.pk]
    return pair.rulings.create(answer=answer, by=by, votes=votes)


def withdraw(*, pair: Pair, by: User) -> None:
    """Let the pair's judgments make its label again."""
    if (latest := pair.rulings.last()) and latest.answer:
        pair.rulings.create(answer="", by=by)


def page_of_rulings(study: Study, number: str | None) -> Page:
    """List rulings and withdrawals, the latest first, after those whose votes have changed."""
    own = Ruling.of_study(study)
    votes_now, met, standing, changed = _votes(own.values("pair")), set(), set(), {}
    rows = list(own.order_by("-id").values_list("id", "pair", "answer", "votes"))
    for key, pair, answer, votes in rows:
        if answer and pair not in met:
            standing.add(key)
            if votes not in (None, votes_now[pair]):
                changed[key] = votes_now[pair]
        met.add(pair)
    keys = sorted((key for key, *_ in rows), key=lambda key: key not in changed)
    page: Page = Paginator(keys, RULINGS_PER_PAGE).get_page(number)
    shown = Ruling.objects.select_related("pair", "by").in_bulk(list(page))
    page.object_list = [ListedRuling(shown[key], key in standing, changed.get(key)) for key in page]
    return page


def record_missing_votes(study: Study) -> None:
    """An imported ruling comes without its votes. Note them before an exclusion changes them."""
    lacking = Ruling.of_study(study).filter(votes__isnull=True)
    votes, rulings = _votes(lacking.values("pair")), list(lacking)
    for ruling in rulings:
        ruling.votes = votes[ruling.pair_id]
    Ruling.objects.bulk_update(rulings, ["votes"], batch_size=500)


def _votes(pairs: Iterable[Any]) -> dict[int, dict[str, int]]:
    """For each of the pairs, count people's valid judgments by their answer."""
    votes: dict[int, dict[str, int]] = defaultdict(dict)
    judgments = Judgment.objects.filter(FILLS_A_PLACE, pair__in=pairs)
    for pair, answer, number in judgments.values_list("pair", "answer").annotate(Count("id")):
        votes[pair][answer] = number
    return votes
