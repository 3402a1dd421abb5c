"""Random sequences of actions on one project, compared with a reference model after each step.

By default the test is short and deterministic. `STATEFUL_EXAMPLES=50` runs that many longer, random examples.
With `-s`, it prints how often each action took effect.
"""

import os
import shutil
from collections import Counter
from copy import deepcopy
from functools import partial
from uuid import uuid4

from django.conf import settings as django_settings
from django.db import transaction
from hypothesis import HealthCheck, Phase, assume, settings, stateful
from hypothesis import strategies as st

from tests.curator.stateful import invariants
from tests.curator.stateful.project_api import ProjectApi
from tests.curator.stateful.project_driver import KNOWN_NAMES, ProjectDriver, select_item
from tests.curator.stateful.reference_model import ReferenceModel

LONG_EXAMPLE_COUNT = int(os.environ.get("STATEFUL_EXAMPLES", 0))
URLS_PER_STEP = 10 if LONG_EXAMPLE_COUNT else 3
MAX_BATCH_COUNT = 3  # keeps each card within the size of a spot check
KINDS = ["new", "wholly", "new", "wholly", "known name", "partly", "unclear", "not-a-sense", None]

indexes = st.integers(0, 59)
kinds = st.sampled_from(KINDS)
usernames = st.sampled_from(["adjudicator", "annotator"])
has_cards = stateful.precondition(lambda self: self.driver.list_reachable_cards())


class ReviewMachine(stateful.RuleBasedStateMachine):
    """Each example starts from a copy of the data directory, inside a transaction that is rolled back."""

    def __init__(self, api, initial_model, initial_home, statistics):
        super().__init__()
        self.api, self.model, self.statistics = api, deepcopy(initial_model), statistics
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        django_settings.HOME = shutil.copytree(initial_home, initial_home.with_name(uuid4().hex))
        self.driver = ProjectDriver(api, self.model)
        self.term_id = api.list_items("/terms")[0]["id"]
        self.export = api.export_inventory()
        self.undo_stack = []  # (undo function, export before the action), while only undoable actions follow
        self.undo_functions, self.release_exports, self.decision_rows, self.batch_count = [], {}, [], 1

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)
        shutil.rmtree(django_settings.HOME)

    def select_card(self, index):
        return select_item(self.driver.list_reachable_cards(), index)

    def record_event(self, event):
        if event:
            name = "blind verdict" if event.is_blind else event.type
            self.record_undoable_action(name, partial(self.driver.undo_event, event))

    def record_undoable_action(self, name, undo_action):
        self.statistics[name] += 1
        self.undo_functions.append(undo_action)
        self.undo_stack.append((undo_action, self.export))
        self.export = self.api.export_inventory()

    def record_permanent_action(self, name):
        self.statistics[name] += 1
        self.undo_stack.clear()
        self.export = self.api.export_inventory()

    def read_shared_state(self, username, card):
        """Return the responses to `username` that another reviewer's blind verdict on `card` must not change."""
        paths = ["/senses", "/history", "/summary", "/cases", "/verdicts", f"/term-runs/{card.run.term_run_id}/cards"]
        return [self.api.call(username, f"GET {path}", may_reject=True) for path in paths]

    @stateful.initialize(
        reviewer_count=st.sampled_from([2, 1]), first_kinds=st.lists(kinds, min_size=2, max_size=2), card_index=indexes
    )
    def start_review(self, reviewer_count, first_kinds, card_index):
        assume(card_index)  # Hypothesis starts with minimal examples, which would repeat one rule at every step
        self.statistics["examples"] += 1
        self.driver.set_reviewer_count(reviewer_count)
        invariants.check_senses(self.api, self.model, self.export)
        for index, kind in enumerate(["new", *first_kinds]):
            self.give_all_verdicts(card_index + 2 * index, kind, index, "same")
        self.give_verdict("annotator", card_index, "not-a-sense", 0)  # every example has a mistake and its undo
        self.undo_latest_actions(1)

    @has_cards
    @stateful.rule(username=usernames, card_index=indexes, kind=kinds, sense_index=indexes)
    def give_verdict(self, username, card_index, kind, sense_index):
        card, previous_export = self.select_card(card_index), self.export
        is_hidden = card.run.reviewer_count > 1 and not self.model.is_complete(card)
        previous_state = is_hidden and self.read_shared_state("admin", card)
        self.record_event(self.driver.give_verdict(username, card, kind, sense_index))
        if is_hidden and not self.model.is_complete(card):
            assert (self.read_shared_state("admin", card), self.export) == (previous_state, previous_export)
        invariants.check_senses(self.api, self.model, self.export)

    @has_cards
    @stateful.rule(card_index=indexes, kind=kinds, sense_index=indexes, other_kind=st.just("same") | kinds)
    def give_all_verdicts(self, card_index, kind, sense_index, other_kind):
        """With one reviewer, the second verdict is a correction."""
        self.give_verdict("annotator", card_index, kind, sense_index)
        if self.select_card(card_index).run.reviewer_count > 1 or other_kind != "same":
            self.give_verdict("adjudicator", card_index, kind if other_kind == "same" else other_kind, sense_index)

    @has_cards
    @stateful.rule(index=indexes)
    def comment_on_verdict(self, index):
        cards, previous_export = self.driver.list_reachable_cards(), self.export
        events = [event for card in cards for event in self.model.list_deciding_events(card)]
        verdict = select_item([event for event in events if event.type == "verdict"], index)
        if verdict and verdict.is_blind == (verdict.subject.run.reviewer_count > 1):
            self.record_event(self.driver.comment_on_verdict(verdict))
            assert self.export == previous_export

    @has_cards
    @stateful.rule(card_index=indexes, kind=st.just("uphold") | kinds, index=indexes)
    def give_ruling(self, card_index, kind, index):
        cards = [card for card in self.driver.list_reachable_cards() if self.model.is_complete(card)]
        if card := select_item([*cards, *filter(self.model.is_disputed, cards)], card_index):
            self.record_event(self.driver.give_ruling(card, kind, index))

    @has_cards
    @stateful.rule(
        action=st.sampled_from(["move", "strike", "start-sense", "merge", "cut"]),
        card_index=indexes,
        target_index=indexes,
        positions=st.lists(indexes, min_size=1, max_size=4),
    )
    def edit_card(self, action, card_index, target_index, positions):
        card = self.select_card(card_index)
        siblings = [other for other in self.driver.list_reachable_cards() if other.run is card.run and other != card]
        if action == "cut":
            edit = self.driver.split_card("adjudicator", card)
        elif action == "merge":
            edit = siblings and self.driver.merge_cards("adjudicator", card, select_item(siblings, target_index))
        else:
            target = select_item([None, *siblings], target_index)
            edit = self.driver.move_occurrences("adjudicator", card, action, target, positions)
        self.record_event(edit)

    @has_cards
    @stateful.rule(
        source=st.sampled_from(["spot check", "audit", "existing", "existing", "discard"]),
        username=usernames,
        index=indexes,
        answers=st.lists(st.tuples(indexes, indexes, indexes), min_size=1, max_size=4),
    )
    def label_sample(self, source, username, index, answers):
        sample = select_item(self.model.samples, index)
        if sample and source == "discard":
            self.record_event(self.driver.discard_sample(sample))
            return
        if not (sample and source == "existing"):
            sample = self.driver.draw_sample(username, self.term_id, self.select_card(index), source == "audit")
        for answer in answers if sample else ():
            self.record_event(self.driver.answer_check(sample, *answer))
            self.driver.covered_cards = invariants.check_cards(self.api, self.model)

    @stateful.precondition(lambda self: len(self.model.list_active_senses()) > 1)
    @stateful.rule(action=st.sampled_from(["merge", "retire", "edit"]), index=indexes, target_index=indexes)
    def edit_sense(self, action, index, target_index):
        senses = self.model.list_active_senses()
        sense = select_item(senses, index)
        target = select_item([other for other in senses if other is not sense], target_index)
        self.record_undoable_action(f"{action} sense", self.driver.edit_sense(action, sense, target))

    @stateful.precondition(lambda self: self.undo_stack)
    @stateful.rule(depth=st.integers(1, 3))
    def undo_latest_actions(self, depth):
        for _ in range(min(depth, len(self.undo_stack))):
            undo_action, self.export = self.undo_stack.pop()
            undo_action(may_reject=False)
            self.undo_functions.remove(undo_action)
            self.statistics["undo"] += 1
            assert self.api.export_inventory() == self.export

    @stateful.precondition(lambda self: self.undo_functions)
    @stateful.rule(index=indexes)
    def undo_earlier_action(self, index):
        undo_action = select_item(self.undo_functions, index)
        if undo_action(may_reject=True):
            self.undo_functions.remove(undo_action)
            self.record_permanent_action("undo of an earlier action")

    @stateful.precondition(lambda self: self.model.occurrences)
    @stateful.rule(
        index=indexes,
        cluster_count=st.integers(2, 4),
        since=st.sampled_from(["", "", "2021"]),
        reviewer_count=st.sampled_from([None, None, 1, 2]),
    )
    def start_run(self, index, cluster_count, since, reviewer_count):
        if reviewer_count:
            self.driver.set_reviewer_count(reviewer_count)
        self.driver.start_run(select_item(list(self.model.occurrences), index), k=cluster_count, since=since)
        self.record_permanent_action("run")

    @stateful.rule(subject=st.sampled_from(["release", "senses", "same senses", "first", "second", "release"]))
    def import_or_release(self, subject):
        if subject == "release":
            number = self.driver.make_release()
            self.release_exports[number] = self.api.export_inventory(number)
            assert self.release_exports[number]["terms"] == self.export["terms"]
        elif subject.endswith("senses"):
            self.driver.import_senses([self.driver.generate_name("imported")] if subject == "senses" else [])
        elif self.batch_count < MAX_BATCH_COUNT:
            self.batch_count += 1
            self.driver.import_documents(subject, f"batch{self.batch_count}", 12)
        self.record_permanent_action("release" if subject == "release" else "import")

    @has_cards
    @stateful.rule(subject=st.sampled_from(["document", "run", "document", "card", "run", "corpus"]), index=indexes)
    def delete_data(self, subject, index):
        card = self.select_card(index)
        document_ids = sorted({document_id for document_id, _ in self.model.get_members(card)})
        if subject == "run":
            self.driver.delete_run(card.run)
        else:
            selection = {"document": [select_item(document_ids, index)], "card": document_ids[:4], "corpus": None}
            self.driver.delete_text(card.run.corpus_id, selection[subject])
            # A deletion erases the answers on its documents. It is the only exception to the append-only log.
            self.decision_rows = invariants.omit_erased_answers(self.decision_rows, self.model)
        self.record_permanent_action(f"deletion of {subject}")

    @stateful.invariant()
    def compare_with_model(self):
        api, model, step = self.api, self.model, self.statistics["steps"]
        self.statistics["steps"] += 1
        export = api.export_inventory()
        assert export == self.export  # a rejected action has changed nothing
        invariants.check_senses(api, model, export)
        self.driver.covered_cards = invariants.check_cards(api, model)
        expected = model.resolve_occurrences(self.driver.covered_cards)
        invariants.check_occurrences(export, expected)
        invariants.check_counts(api, model, self.term_id, export, expected)
        for number, original in self.release_exports.items():
            invariants.check_release(api, model, number, original)
        self.decision_rows = invariants.check_log_is_append_only(self.decision_rows)
        urls = invariants.list_project_urls(self.build_url_parameters(step))
        selected_urls = [select_item(urls, step * URLS_PER_STEP + offset) for offset in range(URLS_PER_STEP)]
        invariants.check_pages(api, model, select_item(["annotator", "admin", "admin"], step), selected_urls)

    def build_url_parameters(self, step):
        """Return path parameters that rotate with `step`. They may refer to merged or deleted objects."""
        card, sample = select_item(self.model.cards, step), select_item(self.model.samples, step)
        return {
            "project_id": self.api.members["admin"].actor.project.pk,
            "term_id": self.term_id,
            "sense_id": select_item(self.model.senses, step).id,
            "sample_id": sample.id if sample else 0,
            "release": select_item(list(self.release_exports), step) or 0,
            "corpus_id": card.run.corpus_id,
            "term_run_id": card.run.term_run_id,
            "occurrence": 0,
            **dict.fromkeys(["card_id", "candidate_id"], card.id),
            **dict.fromkeys(["run", "number"], card.run.number),
        }


def test_random_actions_match_the_reference_model(team, monkeypatch):
    monkeypatch.setattr("curator.deletion.job_handlers._clear_free_pages", lambda: None)  # needs a commit
    api, model, statistics = ProjectApi(team), ReferenceModel(), Counter()
    driver = ProjectDriver(api, model)
    driver.import_senses(KNOWN_NAMES)
    corpus_id = driver.import_documents("first", "batch1", 18)
    for cluster_count in (2, 3):
        driver.start_run(corpus_id, k=cluster_count)
    stateful.run_state_machine_as_test(
        partial(ReviewMachine, api, model, django_settings.HOME, statistics),
        settings=settings(
            max_examples=LONG_EXAMPLE_COUNT or 2,
            stateful_step_count=30 if LONG_EXAMPLE_COUNT else 11,
            derandomize=not LONG_EXAMPLE_COUNT,
            phases=[Phase.generate],  # shrinking would take hours
            report_multiple_bugs=False,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(dict(sorted(statistics.items())))
