"""A sample's estimates describe the documents that remain after a deletion."""

import pytest

from curator.deletion.job_handlers import apply_deletion
from curator.deletion.services import DeletionTarget
from curator.review.sampling import start_audit, start_spot_check
from inventory.actions.checks import answer_check
from inventory.models import Check, Decision, Sample
from inventory.queries.checks import compute_audit_result, compute_spot_check_result
from inventory.queries.review import list_open_cards
from tests.support.projects import list_term_cards


@pytest.mark.parametrize("is_audit", [False, True], ids=["spot-check", "audit"])
def test_document_deletion_erases_answers_and_reduces_the_population(project_with_candidates, is_audit):
    team, actor, card = project_with_candidates, project_with_candidates.admin.actor, list_term_cards("PCA")[0]
    # Both samples are exhaustive, so their checks give the expected counts.
    sample = start_audit(actor, card.term_run.term, team.corpus, 500) if is_audit else start_spot_check(actor, card, 0)
    checks = list(sample.checks.all())
    numbers = sorted({check.document for check in checks[:3]})
    remaining_checks = [check for check in checks if check.document not in numbers]
    for check in checks[:3]:
        answer_check(actor, check, "missing" if is_audit else "wrong")
    answer_check(actor, remaining_checks[0], "unclear" if is_audit else "right")

    apply_deletion(actor, [DeletionTarget(team.corpus, numbers)])
    sample.refresh_from_db()
    card.term_run.refresh_from_db()
    assert list(sample.checks.all()) == remaining_checks
    assert Decision.objects.get().sample_check == remaining_checks[0]
    assert sample.occurrences == card.term_run.occurrences
    estimate = compute_audit_result(actor, sample).unclear if is_audit else compute_spot_check_result(sample).precision
    assert (estimate.hits, estimate.labelled, estimate.population) == (1, 1, len(remaining_checks))

    apply_deletion(actor, [DeletionTarget(team.corpus, None)])
    assert not any(model.objects.exists() for model in (Sample, Check, Decision))


def test_document_deletion_closes_a_card_whose_remaining_occurrences_are_labelled(project_with_candidates):
    team, actor, card = project_with_candidates, project_with_candidates.admin.actor, list_term_cards("PCA")[-1]
    card_spans = list(start_spot_check(actor, card, 0).checks.values_list("document", "start"))
    kept_document = card_spans[0][0]
    for check in start_audit(actor, card.term_run.term, team.corpus, 500).checks.filter(document=kept_document):
        answer_check(actor, check, "not-a-sense")
    assert card in list_open_cards(actor)
    apply_deletion(actor, [DeletionTarget(team.corpus, sorted({number for number, _ in card_spans} - {kept_document}))])
    card.refresh_from_db()
    assert card.size > 0
    assert card not in list_open_cards(actor)
