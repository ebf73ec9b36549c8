"""A slow and obvious check of a study's running totals."""

from annotate.models import Hold, Judgment, Study


def assert_totals_are_right(study):
    study = Study.objects.get(pk=study.pk)
    pairs = study.pairs.values_list("id", "role", "serial", "wanted", "missing", "held", named=True)
    pairs, annotators = {pair.id: pair for pair in pairs}, study.annotators.in_bulk()
    holds = list(Hold.objects.filter(pair__study=study).values_list("pair", "reserved"))
    judgments = Judgment.objects.filter(pair__study=study).values_list(
        "pair", "annotator", "revoked", "slip", named=True
    )
    filled = [
        j.pair
        for j in judgments
        if not (j.slip or j.revoked or annotators[j.annotator].excluded)
        and annotators[j.annotator].kind != "model"
    ]
    missing = []
    for pair in pairs.values():
        assert pair.held == holds.count((pair.id, True))
        if pair.role == "sample":
            is_in_share = pair.serial * (5**0.5 - 1) / 2 % 1 < study.overlap_share
            assert pair.wanted == (study.overlap if is_in_share else 1)
            assert pair.missing == pair.wanted - filled.count(pair.id)
            assert pair.missing > 0 or pair.id not in dict(holds)
            missing += [pair.missing] if pair.missing > 0 else []
    assert (study.open_pairs, study.open_places) == (len(missing), sum(missing))
    for annotator in annotators.values():
        own = [j for j in judgments if j.annotator == annotator.pk]
        sampled = [j for j in own if pairs[j.pair].role == "sample"]
        assert annotator.answers == len(own)
        assert annotator.done == sum(not j.revoked for j in sampled)
        assert annotator.done_open == sum(pairs[j.pair].missing > 0 for j in sampled)
