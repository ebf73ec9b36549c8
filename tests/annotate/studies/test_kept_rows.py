"""Pages keep a study's rows in memory, and must still show what the database holds."""

import pytest
from polars.testing import assert_frame_equal

from annotate.models import Judgment
from annotate.services.studies import annotators, records, rulings, stepwise, study_settings
from annotate.services.studies.importing import import_labels
from annotate.services.studies.sampling import extend
from tests.support.work import Judge


def assert_up_to_date(study):
    kept, read = records.votes_of(study), records.records_of(study, ())
    assert_frame_equal(kept.pairs, read.pairs)
    assert_frame_equal(kept.judgments, read.judgments)


def test_every_kind_of_change_shows_at_once(study, owner, tmp_path):
    judge, last = Judge(study, "a"), study.pairs.order_by("serial").last()
    dealt = [pair for pair in judge.take(9) if pair != last.pk]
    (tmp_path / "l.csv").write_text(f"Head,Tail,Sense\n{last.head},{last.tail},good\n")
    changes = [
        lambda: judge.answer(dealt[:3]),
        lambda: judge.answer(dealt[3:6], "bad"),
        lambda: judge.send(slips=dealt[5:6]),
        lambda: import_labels(owner=owner, name="pilot", path=tmp_path / "l.csv"),
        lambda: rulings.rule(pair=last, answer="bad", by=owner),
        lambda: rulings.withdraw(pair=last, by=owner),
        lambda: study_settings.set_overlap(study=study, overlap=2, overlap_share=0.5),
        lambda: extend(study=study, train=3),
        lambda: annotators.exclude(annotator=judge.annotator, by=owner, reason="rushed"),
    ]

    for change in changes:
        before = records.votes_of(study)
        change()
        after = records.votes_of(study)
        assert not (after.pairs.equals(before.pairs) and after.judgments.equals(before.judgments))
        assert_up_to_date(study)


def test_only_new_judgments_are_read_again(study, monkeypatch):
    judge, read_frame, sizes = Judge(study, "a"), records.read_frame, []
    judge.answer(judge.take(20))
    records.votes_of(study)
    judge.answer(judge.take(2))

    def noting_sizes(query, columns):
        sizes.append(len(frame := read_frame(query, columns)))
        return frame

    monkeypatch.setattr(records, "read_frame", noting_sizes)

    assert len(records.votes_of(study).judgments) == 22
    assert max(sizes) == 2


def test_a_judgment_that_is_stored_late_with_an_earlier_id_is_not_missed(study):
    who, (first, second) = Judge(study, "a").annotator, study.pairs.all()[:2]
    who.judgments.create(id=1000, pair=first, answer="good")
    records.votes_of(study)
    who.judgments.create(id=999, pair=second, answer="bad")

    assert records.votes_of(study).judgments["Answer"].to_list() == ["bad", "good"]


def test_rows_that_were_read_during_a_change_go_when_it_is_undone(study):
    who = Judge(study, "a").annotator

    with pytest.raises(KeyboardInterrupt), stepwise.changing(study) as steps:
        steps.create([Judgment(annotator=who, pair=study.pairs.first(), answer="good")])
        assert len(records.votes_of(study).judgments) == 1
        raise KeyboardInterrupt

    assert records.votes_of(study).judgments.is_empty()
