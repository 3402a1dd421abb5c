"""Experiment results as CSV tables."""

from dataclasses import replace

from curator.models import Job
from curator.web.tables import Table
from curator.web.template_filters import file_name
from induction.evaluation.results import Evaluation
from induction.homonyms.results import HomonymExperimentResult

_SCORE_KEY_COLUMNS = ("parameter", "value", "method")
_SCORE_COLUMNS = (*_SCORE_KEY_COLUMNS, "area", "spread", "anchored_area", "ari", "b_cubed", "senses_found")
_TRIAL_KEY_COLUMNS = ("term", "vectors", "stop_words")
_AUC_COLUMNS = ("lower_quartile", "median_auc", "upper_quartile", "gain_from_vectors", "gain_from_filtering")
_STOP_WORD_LABELS = {True: "removed", False: "kept"}


def build_evaluation_table(job: Job, result: Evaluation, detailed: bool) -> Table:
    """Return one row per score or, if `detailed`, per point of each precision-recall curve."""
    name, config = f"{job.title} {job.pk}", job.params["plan"]
    if detailed:
        points = (
            (score.parameter, score.value, score.method, p, *point)
            for score in result.scores
            for p, point in enumerate(zip(score.precision, score.recall, strict=True), 1)
        )
        return Table(f"{name} curves", (*_SCORE_KEY_COLUMNS, "p", "precision", "recall"), points)
    common_cells = (file_name(config["vectors"]), result.data.terms, config["draws"])
    rows = (
        (*(getattr(score, column) for column in _SCORE_COLUMNS), "; ".join(score.not_above), *common_cells)
        for score in result.scores
    )
    return Table(name, (*_SCORE_COLUMNS, "does_not_beat", "vectors", "terms", "draws"), rows)


def build_homonym_table(job: Job, result: HomonymExperimentResult, detailed: bool) -> Table:
    """Return the AUC quartiles, pooled and per term, or, if `detailed`, one row per bootstrap sample."""
    name = f"homonyms {job.pk}"
    if detailed:
        samples = (
            (term.term, trial.vectors, _STOP_WORD_LABELS[trial.filtered], sample_number, auc)
            for term in result.terms
            for trial in term.trials
            for sample_number, auc in enumerate(trial.aucs, 1)
        )
        return Table(f"{name} samples", (*_TRIAL_KEY_COLUMNS, "sample", "auc"), samples)
    subsets = [("(all terms)", result), *((term.term, replace(result, terms=[term])) for term in result.terms)]
    rows = (
        (term, row.vectors, _STOP_WORD_LABELS[row.filtered], *row.auc, row.gain_from_vectors, row.gain_from_filtering)
        for term, subset in subsets
        for row in subset.compute_summaries()
    )
    return Table(name, (*_TRIAL_KEY_COLUMNS, *_AUC_COLUMNS), rows)
