"""A project with one object of each type, and request arguments that refer to them."""

from dataclasses import asdict
from types import SimpleNamespace

from curator.contexts.concordance import Concordance
from curator.imports.services import import_vocabulary
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.labelling import labellings, ranking
from curator.releases.services import start_release
from curator.review import card_editing, sampling
from curator.runs.services import start_survey
from curator.senses.occurrence_maps import start_map_job
from induction.evaluation.config import EvaluationConfig
from inventory.actions.checks import answer_check
from inventory.actions.members import create_invitation
from inventory.actions.senses import add_sense
from inventory.models import Labelling, Role, SenseChange
from tests.support.projects import list_term_cards, run_queued_jobs


def populate_project(team, directory):
    actor, corpus, (card, other_card, *_) = team.admin.actor, team.corpus, list_term_cards("PCA")
    term, concepts = card.term_run.term, directory / "concepts.csv"
    concepts.write_text("id,name\nC0000001,Zebra\n")
    import_job = import_vocabulary(actor, [concepts])
    occurrences = Concordance(card.term_run).select_members(card).tolist()
    edit = card_editing.strike_occurrences(team.annotator.actor, card, occurrences[:1])
    split_job = card_editing.start_card_split(actor, card)
    queue.cancel_job(actor, split_job)
    for judged_card in (card, other_card):
        team.annotator.submit_verdict(judged_card, "new", name=f"zebra {judged_card.pk}")
    sense = add_sense(actor, term, "A test.", "okapi")
    sample = sampling.start_audit(team.annotator.actor, term, corpus, 3)
    for check in sample.checks.all():
        answer_check(team.annotator.actor, check, "sense", sense.pk)
    start_release(actor)
    ranking.start_preparation(actor, corpus)
    start_survey(actor, corpus)
    start_map_job(actor, card.term_run)
    run_queued_jobs()
    labellings.start_labelling(actor, corpus)
    run_queued_jobs()
    create_invitation(actor, Role.VIEWER)
    labelling, check = Labelling.objects.get(), sample.checks.first()
    jobs = {
        "evaluations": queue.start_job(actor, Step.EVALUATE_LINEUP, "", {"plan": asdict(EvaluationConfig())}),
        "homonyms": queue.start_job(actor, Step.EVALUATE_HOMONYMS, "", {"plan": {}}),
        "cuts": split_job,
    }
    ids = {
        **dict.fromkeys(["card_id", "candidate_id"], card.pk),
        **dict.fromkeys(["run", "release"], 1),
        "occurrence": 0,
        "document": check.document,
        "start": check.start,
        "term_id": term.pk,
        "term_run_id": card.term_run_id,
        "sense_id": sense.pk,
        "corpus_id": corpus.pk,
        "job_id": import_job.pk,
        "edit_id": edit.pk,
        "sample_id": sample.pk,
        "check_id": check.pk,
        "change_id": SenseChange.objects.latest("pk").pk,
        "labelling_id": labelling.pk,
        "vocabulary_id": team.project.vocabularies.get().pk,
        "invitation_id": team.project.invitations.get().pk,
        "membership_id": team.viewer.user.memberships.get().pk,
        "user_id": team.viewer.user.pk,
    }
    # For the fields of queries, bodies and forms, by name.
    values = {
        **ids,
        **dict.fromkeys(["left", "right"], card.term_run_id),
        **dict.fromkeys(["text", "passage", "q", "query"], "The PCA pump gave morphine for pain."),
        **dict.fromkeys(["name", "reason", "seen", "token"], "tapir"),
        "term": labelling.terms[0]["position"],
        "since": 1,
        "corpus": corpus.pk,
        "check": ids["check_id"],
        "occurrences": occurrences[1:2],
        "into": term.senses.first().pk,
        "into_card_id": other_card.pk,
        "term_run_ids": [card.term_run_id],
        "user_ids": [team.annotator.user.pk],
        "format": "csv",
        "role": "viewer",
        "concept": "C0000001",
        "answer": "unclear",
        "kind": "unclear",
        "threshold": 0,
        "size": 2,
    }

    def build_url(path, project):
        job = next((job for segment, job in jobs.items() if f"/{segment}/" in path), import_job)
        number = check.document if "{start}" in path else 1
        return path.format(**ids | {"number": number, "job_id": job.pk, "project_id": project.pk})

    return SimpleNamespace(build_url=build_url, values=values)
