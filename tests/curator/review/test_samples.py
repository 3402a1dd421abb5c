from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from curator.contexts.sense_contexts import collect_references_by_sense
from curator.web.template_filters import context_window
from inventory.estimates import estimate_count
from inventory.models import Context, Sample
from inventory.queries.checks import compute_audit_result, compute_spot_check_result
from tests.support.projects import list_term_cards


@pytest.mark.parametrize(("hits", "labelled", "population"), [(48, 50, 614), (0, 50, 90), (7, 30, 30), (1, 1, 9)])
def test_interval_matches_hypergeometric_tail_tests(hits, labelled, population):
    counts = np.arange(population + 1)
    tails = (hypergeom.sf(hits - 1, population, counts, labelled), hypergeom.cdf(hits, population, counts, labelled))
    accepted_counts, result = counts[np.minimum(*tails) > 0.025], estimate_count(hits, labelled, population)
    assert (result.lower_bound, result.upper_bound) == (accepted_counts[0], accepted_counts[-1])


def test_interval_approaches_clopper_pearson_for_large_population():
    result = estimate_count(48, 50, 10**7)
    assert (result.min_share, result.max_share) == pytest.approx(binomtest(48, 50).proportion_ci(), abs=1e-5)


def test_spot_check_separates_checked_and_assigned_contexts(project_with_candidates):
    reviewer, card = project_with_candidates.annotator, list_term_cards("PCA")[0]
    reviewer.submit_verdict(card, "new", name="a sense")
    assert "Least probability" in reviewer.get("spot-check", card.pk).text
    reviewer.post("spot-check", card.pk, threshold="0")
    sample = Sample.objects.get()
    for check, answer in zip(sample.checks.all(), ["right"] * 3 + ["wrong"], strict=False):
        assert "Right (precision)" in reviewer.post("answer-check", sample.pk, check=check.pk, answer=answer).text
    assert compute_spot_check_result(sample).precision.share == 0.75
    ((sense, pointers),) = collect_references_by_sense(reviewer.actor, 1000).items()
    assert Counter(pointer.origin for pointer in pointers) == {"checked": 3, "assigned": card.size - 4}
    assert "3 checked by a person" in reviewer.get("sense", sense).text
    assert (
        project_with_candidates.admin.post("answer-check", sample.pk, check=check.pk, answer="right").status_code == 400
    )


def test_audit_counts_retired_sense_as_missing(project_with_candidates):
    reviewer, term = (project_with_candidates.adjudicator, project_with_candidates.project.terms.get(name="PCA"))
    sense = term.senses.first()
    reviewer.post("term-samples", term.pk, corpus=project_with_candidates.corpus.pk, size=10)
    sample = Sample.objects.get()
    for check, answer in zip(sample.checks.all(), ["sense"] * 8 + ["missing"] * 2, strict=True):
        reviewer.post("answer-check", sample.pk, check=check.pk, answer=answer, sense=sense.pk)
    result = compute_audit_result(reviewer.actor, sample)
    assert ([(audited_sense, share.share) for audited_sense, share in result.senses], result.missing.share) == (
        [(sense, 0.8)],
        0.2,
    )
    assert "10 of 10" in reviewer.get("term-samples", term.pk).text
    reviewer.post("retire-sense", sense.pk, reason="A test.")
    assert compute_audit_result(reviewer.actor, sample).missing.share == 1


def test_passage_is_truncated_at_word_boundaries():
    passage = Context(text="abnormal labs, PT and hypertension", start=15, end=17)
    assert "".join(context_window(passage, 13).values()) == "… labs, PT and …"
    assert "".join(context_window(passage, 40).values()) == passage.text
