from curator.contexts.sense_contexts import (
    collect_references_by_sense,
    load_contexts_by_sense,
    read_referenced_contexts,
)
from induction.index import remove_documents
from tests.support.projects import list_term_cards


def test_read_referenced_contexts_omits_deleted_documents(project_with_candidates):
    actor, card = project_with_candidates.admin.actor, list_term_cards("PCA")[0]
    project_with_candidates.annotator.submit_verdict(card, "new", name="a sense")
    (references,) = collect_references_by_sense(actor, 1000).values()
    assert len(references) == card.size
    assert {
        context.text[context.start : context.end] for context in read_referenced_contexts(actor, references).values()
    } == {"PCA"}

    remove_documents([references[0].document], project_with_candidates.corpus.directory)
    remaining = {reference for reference in references if reference.document != references[0].document}
    assert set(read_referenced_contexts(actor, references)) == remaining
    assert [len(contexts) for contexts in load_contexts_by_sense(actor, 1000).values()] == [len(remaining)]
