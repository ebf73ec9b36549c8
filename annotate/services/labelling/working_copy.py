"""The rows that a batch of exchanges needs, read together, changed in memory and saved together.

A statement costs far more than a row does, above all on PostgreSQL. So the rules never write to the
database. They change this copy, which also keeps the running totals in step. Any later read saves
the changes first, so that the database and the copy agree.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from annotate.services.labelling import exchange_sql as sql
from annotate.services.labelling.statements import Row, Statement, Transaction, stored_time
from annotate.services.labelling.states import (
    AnnotatorState,
    ControlPair,
    FreePair,
    OthersHold,
    PairState,
    Request,
    SentJudgment,
    StoredJudgment,
    StudyState,
)


class WorkingCopy:
    """It is valid for one transaction, in which the study is locked."""

    study: StudyState  # It is there if any annotator is.

    def __init__(self, transaction: Transaction, now: datetime) -> None:
        self._run, self.now = transaction.run, now
        self.annotators: dict[int, AnnotatorState] = {}
        self.pairs: dict[int, PairState] = {}
        # By annotator, and then by pair. Those who are not in the batch appear only in part.
        self._holds: dict[int, dict[PairState, bool]] = defaultdict(dict)  # whether it is reserved
        self._controls: dict[int, dict[int, ControlPair]] = defaultdict(dict)
        self._judgments: dict[int, dict[int, StoredJudgment]] = defaultdict(dict)
        self._judges: dict[PairState, set[int]] = defaultdict(set)
        self._forget_changes()

    # Reading

    def load(self, study_id: int, requests: list[Request]) -> None:
        """Read the study, the annotators with their queues, and the pairs that they name.

        All the statements are added before any is read, so that they go as one message.
        """
        everyone = [[annotator] for annotator in {request.annotator for request in requests}]
        named = {(request.annotator, pair) for request in requests for pair in request.named_pairs}
        studies = self._run(sql.STUDY, study=study_id, now=stored_time(self.now))
        annotators = self._run(sql.ANNOTATORS, everyone)
        queues = self._run(sql.QUEUES, everyone)
        controls = self._run(sql.CONTROL_PAIRS, everyone, study=study_id)
        named_pairs = self._run(sql.NAMED_PAIRS, list(named))
        if (found := next(studies, None)) is None:
            return
        self.study = StudyState(study_id, *found)
        for row in annotators:
            if row[0] == study_id:
                self.annotators[row[1]] = AnnotatorState(self.study, *row[1:])
        for row in queues:
            if row[0]:
                self._holds[row[0]][self._pair(row[2:])] = row[1]
        for row in controls:
            pair = self._pair(row[1:8])
            self._controls[row[0]][pair.id] = ControlPair(pair, *row[8:])
        for row in named_pairs:
            if row[0] == study_id:
                self._note_named_pair(row)

    def _note_named_pair(self, row: Row) -> None:
        annotator, judge, holder, reserved = row[1:5]
        pair, judgment = self._pair(row[5:12]), StoredJudgment(*row[12:])
        if judgment.answer is not None:
            self._judgments[annotator][pair.id] = judgment
        if judge:
            self._judges[pair].add(judge)
        if holder:
            self._holds[holder][pair] = reserved

    def _pair(self, columns: Row) -> PairState:
        """Each pair has one object, so that all the exchanges see what the others did to it."""
        return self.pairs.setdefault(columns[0], PairState(*columns))

    def free_pairs(self, places: list[Row], most: int, window: int) -> Iterator[FreePair]:
        """For each annotator and place, find free pairs. The rows are read when they are needed."""
        self.save()
        rows = self._run(sql.FREE_PAIRS, places, most=most, window=window)
        return (FreePair(r[0], self._pair(r[2:]), bool(r[1])) for r in rows if r[2] is not None)

    def holds_of_others(self, who: AnnotatorState, until: datetime) -> list[OthersHold]:
        self.save()
        rows = self._run(sql.HOLDS_OF_OTHERS, [(who.id, stored_time(until))], study=self.study.id)
        holds = [OthersHold(r[0], self._pair(r[2:]), r[1]) for r in rows if r[2] is not None]
        for hold in holds:
            self._holds[hold.holder].setdefault(hold.pair, True)
        return holds

    def examples_of(self, pairs: Iterable[int]) -> dict[int, Any]:
        found = self._run(sql.EXAMPLES, [[pair] for pair in pairs])
        return {pair: json.loads(text or "null") for pair, text in found}

    def queue_of(self, who: AnnotatorState) -> list[PairState]:
        """Return the pairs that the annotator holds, oldest first."""
        return list(self._holds[who.id])

    def controls_of(self, who: AnnotatorState) -> dict[int, ControlPair]:
        return self._controls[who.id]

    def judgment_of(self, who: AnnotatorState, pair: int) -> StoredJudgment | None:
        """The pair must be one that the annotator's request names."""
        return self._judgments[who.id].get(pair)

    def is_new_to(self, who: AnnotatorState, pair: PairState) -> bool:
        """Whether a pair that was new to the annotator when it was read is still so."""
        return pair not in self._holds[who.id] and not self.judgment_of(who, pair.id)

    # Changing

    def update(self, who: AnnotatorState, **values: Any) -> None:
        for name, value in values.items():
            setattr(who, name, value)
            is_time = isinstance(value, datetime)
            self._new_values[who.id][name] = stored_time(value) if is_time else value

    def add_judgment(self, who: AnnotatorState, sent: SentJudgment) -> None:
        pair, revoked = self.pairs[sent.pair], bool(who.revoked)
        late = revoked or self.study.state != "open"
        version = min(sent.guidelines or self.study.guidelines, self.study.guidelines)
        self.update(who, answers=who.answers + 1)
        said = (sent.answer, sent.ease, sent.ms)
        self._judgments[who.id][pair.id] = StoredJudgment(*said, who.answers, late, revoked)
        self._new_rows[sql.ADD_JUDGMENTS].append(
            (who.id, pair.id, *said, version, who.answers, late, revoked, stored_time(self.now))
        )
        self._judges[pair].add(who.id)
        if pair.missing > 0:
            self._shift_done_open(who.id, +1)
        if control := self.controls_of(who).get(pair.id):
            control.first_try = sent.answer
        self.drop_hold(who.id, pair)

    def add_second_try(self, who: AnnotatorState, control: ControlPair, answer: str) -> None:
        control.second_try = answer
        self._new_rows[sql.ADD_SECOND_TRIES].append((who.id, control.shown.id, answer))

    def add_slip(self, who: AnnotatorState, pair: int) -> None:
        self._judgments[who.id][pair].slipped = True
        self._new_rows[sql.ADD_SLIPS].append((who.id, pair, stored_time(self.now)))

    def shift_missing(self, pair: PairState, change: int) -> None:
        """Update the totals after a sampled pair gained a judgment (-1) or lost one (+1)."""
        before = pair.missing
        pair.missing += change
        self._changed_pairs.add(pair)
        self.study.open_places += max(pair.missing, 0) - max(before, 0)
        self._has_study_changed = True
        if (before > 0) != (pair.missing > 0):  # It has been filled, or is open again.
            self.study.open_pairs += change
            for judge in self._judges[pair]:
                self._shift_done_open(judge, change)
        if pair.missing <= 0:
            for holder in self._holds:
                self.drop_hold(holder, pair)

    def _shift_done_open(self, annotator: int, change: int) -> None:
        self._more_done_open[annotator] += change
        if who := self.annotators.get(annotator):
            who.done_open += change

    def add_hold(self, who: AnnotatorState, pair: PairState) -> None:
        """The hold is reserved if the annotator is answering."""
        self._holds[who.id][pair] = self._new_holds[who.id, pair.id] = who.is_answering
        if who.is_answering:
            pair.held += 1
            self._changed_pairs.add(pair)

    def drop_hold(self, annotator: int, pair: PairState) -> None:
        if pair not in self._holds[annotator]:
            return
        self._new_holds.pop((annotator, pair.id), None)
        self._dropped_holds.append((annotator, pair.id))
        if self._holds[annotator].pop(pair):
            pair.held -= 1
            self._changed_pairs.add(pair)

    # Saving

    def save(self) -> None:
        for statement, rows in self._new_rows.items():
            self._run(statement, rows)
        self._run(sql.DROP_HOLDS, self._dropped_holds)
        self._run(sql.ADD_HOLDS, [(*ids, reserved) for ids, reserved in self._new_holds.items()])
        self._run(sql.UPDATE_PAIRS, [(p.id, p.missing, p.held) for p in self._changed_pairs])
        self._run(
            sql.UPDATE_ANNOTATORS,
            [
                (
                    key,
                    self._more_done_open[key],
                    *map(self._new_values[key].get, sql.ANNOTATOR_COLUMNS),
                )
                for key in {*self._new_values, *self._more_done_open}
            ],
        )
        if self._has_study_changed:
            study = self.study
            self._run(
                sql.UPDATE_STUDY, id=study.id, pairs=study.open_pairs, places=study.open_places
            )
        self._forget_changes()

    def _forget_changes(self) -> None:
        # Judgments come first, because slips refer to them.
        self._new_rows: dict[Statement, list[Row]] = {
            statement: [] for statement in (sql.ADD_JUDGMENTS, sql.ADD_SECOND_TRIES, sql.ADD_SLIPS)
        }
        self._new_holds: dict[tuple[int, int], bool] = {}
        self._dropped_holds: list[tuple[int, int]] = []
        self._changed_pairs: set[PairState] = set()
        self._new_values: dict[int, dict[str, Any]] = defaultdict(dict)
        self._more_done_open: Counter[int] = Counter()
        self._has_study_changed = False
