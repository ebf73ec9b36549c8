"""A researcher's rulings on pairs. All of them stay on record, and the latest on a pair stands."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count

from annotate.models import Judgment, Pair, Ruling, Study
from annotate.services.studies.running_totals import FILLS_A_PLACE
from simcore.errors import require_choice


class ListedRuling(NamedTuple):
    ruling: Ruling
    stands: bool  # whether it is the latest on its pair, and no withdrawal
    votes_now: dict[str, int]

    @property
    def votes_have_changed(self) -> bool:
        return self.stands and self.ruling.votes not in (None, self.votes_now)


def rule(*, pair: Pair, answer: str, by: User) -> Ruling:
    """Decide a pair's label. No judgment changes, and a later ruling replaces this one."""
    require_choice("answer", answer, pair.study.question.values)
    votes = _votes([pair])[pair.pk]
    return pair.rulings.create(answer=answer, by=by, votes=votes)


def withdraw(*, pair: Pair, by: User) -> None:
    """Let the pair's judgments make its label again."""
    if (latest := pair.rulings.last()) and latest.answer:
        pair.rulings.create(answer="", by=by)


def rulings_of(study: Study) -> list[ListedRuling]:
    """Every ruling and withdrawal, the latest first, after those whose votes have changed."""
    votes, met, listed = _votes(Ruling.of_study(study).values("pair")), set(), []
    for ruling in Ruling.of_study(study).select_related("pair", "by").order_by("-id"):
        stands = bool(ruling.answer) and ruling.pair_id not in met
        listed.append(ListedRuling(ruling, stands, votes[ruling.pair_id]))
        met.add(ruling.pair_id)
    return sorted(listed, key=lambda entry: not entry.votes_have_changed)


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
