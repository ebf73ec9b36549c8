"""A slow and obvious check of a study's running totals."""

from annotate.models import Judgment, Study


def assert_totals_are_right(study):
    study = Study.objects.get(pk=study.pk)
    judgments = list(
        Judgment.objects.filter(pair__study=study).select_related("pair", "annotator", "slip")
    )
    filled = [
        j.pair_id
        for j in judgments
        if not (hasattr(j, "slip") or j.revoked or j.annotator.excluded)
        and j.annotator.kind != "model"
    ]
    missing = []
    for pair in study.pairs.prefetch_related("holds"):
        holds = list(pair.holds.all())
        assert pair.held == sum(hold.reserved for hold in holds)
        if pair.role == "sample":
            is_in_share = pair.serial * (5**0.5 - 1) / 2 % 1 < study.overlap_share
            assert pair.wanted == (study.overlap if is_in_share else 1)
            assert pair.missing == pair.wanted - filled.count(pair.pk)
            assert pair.missing > 0 or not holds
            missing += [pair.missing] if pair.missing > 0 else []
    assert (study.open_pairs, study.open_places) == (len(missing), sum(missing))
    for annotator in study.annotators.all():
        own = [j for j in judgments if j.annotator == annotator]
        sampled = [j for j in own if j.pair.role == "sample"]
        assert annotator.answers == len(own)
        assert annotator.done == sum(not j.revoked for j in sampled)
        assert annotator.done_open == sum(j.pair.missing > 0 for j in sampled)
