import pytest

from curator.contexts.concordance import Concordance
from curator.review import card_editing
from curator.review.sampling import start_spot_check
from inventory.actions.card_edits import undo_edit
from inventory.actions.checks import answer_check
from sensewright.errors import UserError
from tests.support.projects import list_term_cards


def test_undo_edit_rejects_card_spot_checked_by_another_user(project_with_candidates):
    card, editor, checker = (
        list_term_cards("PCA")[0],
        project_with_candidates.annotator.actor,
        project_with_candidates.adjudicator.actor,
    )
    edit = card_editing.move_occurrences(
        editor, card, Concordance(card.term_run).select_members(card)[:2].tolist(), None
    )
    answer_check(checker, start_spot_check(checker, edit.made_cards.get(), 0).checks.first(), "right")
    with pytest.raises(UserError, match="spot-checked"):
        undo_edit(editor, edit)
