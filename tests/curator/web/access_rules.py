"""The minimum role of each route. Every new page or API operation must be listed here."""

from inventory.models import Role


def build_role_map(**names_by_role):
    return {name: Role[role.upper()] for role, names in names_by_role.items() for name in names.split()}


PUBLIC_PAGES = {"healthz", "sign-in", "sign-on", "sign-on-return", "setup", "join", "reset-password"}
PERSONAL_PAGES = {"projects", "demo", "password", "sign-out", "tokens", "revoke-token"}
PAGES = build_role_map(
    viewer="""project card-contexts document export inventory term sense job label model labellings
        labelling labelling-examples reports data-sets evaluations evaluation two-runs homonyms
        homonyms-experiment releases release release-differences review review-term next-sheet runs run
        vocabularies vocabulary dashboard guidelines rank-by-passage rank-by-sense ranked-document
        sense-shares concordance card-concordance term-document term-map spot-check term-samples sample
        history""",
    annotator="""verdict name-sense search-concepts link-sense edit-card cut-state undo-edit answer-check
        discard-sample undo""",
    adjudicator="cases case ruling withdraw-ruling add-sense edit-sense merge-sense retire-sense revert-change",
    admin="""activity delete-text imports upload-inventory upload-corpus upload-vocabulary upload-vectors
        query-pubmed import-columns answer-import import-conflicts cancel-job train-model export-model
        run-on-unknown export-labels members member withdraw-invitation new-run more-spellings make-release
        try-run-again survey remove-vocabulary assignments settings prepare-ranking delete-run delete-term
        delete-project""",
)
# Pages that require a higher role for POST than for GET.
POSTS = build_role_map(annotator="spot-check term-samples", admin="labellings evaluations homonyms")

PERSONAL_CALLS = {"list_projects", "create_project", "open_the_demo", "list_export_formats"}
CALLS = build_role_map(
    viewer="""get_project get_summary get_dashboard list_own_exports get_job list_corpora get_corpus
        list_terms get_term list_senses get_sense list_sense_contexts list_vocabularies list_coverage
        list_runs get_run get_run_totals list_term_runs get_term_run take_a_term list_cards get_card
        list_card_contexts get_document get_enhancement list_enhanced_terms list_term_sizes compare_runs
        list_evaluations get_evaluation list_releases get_release list_released_terms list_differences
        export_inventory label_text list_models list_learned_terms list_labellings list_labelled_terms
        list_examples list_experiments get_experiment list_experiment_terms rank_by_sense rank_by_passage
        list_sense_shares list_occurrences start_map list_map_points list_card_edits list_samples get_sample
        list_checks list_history list_data_sets download_data_sets download_enhancement download_comparison
        download_evaluation download_experiment download_sense_shares download_ranking_by_sense
        download_ranking_by_passage""",
    annotator="""name_sense find_concepts link_sense give_verdict strike_contexts move_contexts start_sense
        merge_card start_finer_cut undo_card_edit start_spot_check start_audit answer_check
        discard_sample undo_own_decision""",
    adjudicator="""list_verdicts list_cases get_case adjudicate withdraw_ruling add_sense edit_sense
        merge_sense retire_sense revert_change""",
    admin="""change_settings list_members change_role remove_member issue_password_reset list_invitations
        invite withdraw_invitation list_assignments assign_terms list_activity list_jobs cancel_job
        list_imports import_inventory import_corpus import_vocabulary import_pubmed get_import preview_table
        answer_import list_conflicts list_vectors upload_vectors get_note_types_and_dates list_spellings
        start_survey list_terms_to_study preview_deletion delete_text remove_vocabulary start_run
        continue_run start_evaluation make_release train_model export_model label_corpus run_on_unknown
        export_labels start_experiment prepare_ranking delete_run delete_term delete_project""",
)
