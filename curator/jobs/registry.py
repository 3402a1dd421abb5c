"""The steps that a job can execute. To add one, add a `Step` and its entry in `STEP_DEFINITIONS`."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from curator.models import JobQueue


class JobType(Enum):
    CORPUS_IMPORT = auto()
    INVENTORY_IMPORT = auto()
    VOCABULARY_IMPORT = auto()
    DEMO = auto()
    RUN = auto()
    SURVEY = auto()
    REVIEW = auto()
    RELEASE = auto()
    LABELLING = auto()
    EXPERIMENT = auto()
    DELETION = auto()


IMPORT_JOB_TYPES = (JobType.CORPUS_IMPORT, JobType.INVENTORY_IMPORT, JobType.VOCABULARY_IMPORT)


class Step(StrEnum):
    """The values are stored in `Job.step`, so they must never change. They are not import paths."""

    READ_CORPUS = "corpus_import.read"
    TOKENISE_CORPUS = "corpus_import.tokenise"
    COMMIT_CORPUS = "corpus_import.commit"
    FETCH_PUBMED = "pubmed_import.fetch"
    READ_INVENTORY = "inventory_import.read"
    READ_VOCABULARY = "vocabulary_import.read"
    BUILD_DEMO = "demo.build"
    PLAN_RUN = "induce.plan"
    INDUCE_BATCH = "induce.batch"
    FINALIZE_RUN = "induce.sum_up"
    SURVEY_TERMS = "survey.rank_terms"
    SPLIT_CARD = "judging.cut"
    DRAW_MAP = "judging.draw_map"
    MAKE_RELEASE = "release.make"
    TRAIN_MODEL = "disambiguator.train"
    LABEL_CORPUS = "disambiguator.label"
    PREPARE_RANKING = "homonyms.prepare_ranking"
    EVALUATE_LINEUP = "evaluate.lineup"
    EVALUATE_SWEEP = "evaluate.sweep"
    EVALUATE_HOMONYMS = "homonyms.experiment"
    DELETE_TEXT = "deletion.erase"


@dataclass(frozen=True)
class StepDefinition:
    """Functions are import paths, so that the web process does not load their dependencies."""

    handler: str  # takes the job's context, and must be idempotent
    job_type: JobType
    queue: JobQueue = JobQueue.LONG  # of a job that starts with this step; its later steps stay on that queue
    is_cancellable: bool = True
    cleanup: str = ""  # takes a job that ended at this step, and deletes its files outside the job directory


_DISCARD_INDEX = "curator.imports.cleanup.discard_orphaned_index"

STEP_DEFINITIONS: dict[str, StepDefinition] = {
    Step.READ_CORPUS: StepDefinition("curator.imports.job_handlers.corpus.read_corpus_files", JobType.CORPUS_IMPORT),
    Step.TOKENISE_CORPUS: StepDefinition(
        "curator.imports.job_handlers.corpus.tokenize_corpus_shard", JobType.CORPUS_IMPORT
    ),
    Step.COMMIT_CORPUS: StepDefinition(
        "curator.imports.job_handlers.corpus.commit_corpus", JobType.CORPUS_IMPORT, cleanup=_DISCARD_INDEX
    ),
    Step.FETCH_PUBMED: StepDefinition(
        "curator.imports.job_handlers.pubmed.fetch_pubmed_records", JobType.CORPUS_IMPORT
    ),
    Step.READ_INVENTORY: StepDefinition(
        "curator.imports.job_handlers.inventory.import_inventory_files", JobType.INVENTORY_IMPORT, queue=JobQueue.SHORT
    ),
    Step.READ_VOCABULARY: StepDefinition(
        "curator.imports.job_handlers.vocabulary.import_vocabulary_files", JobType.VOCABULARY_IMPORT
    ),
    Step.BUILD_DEMO: StepDefinition(
        "curator.projects.job_handlers.build_demo", JobType.DEMO, queue=JobQueue.SHORT, cleanup=_DISCARD_INDEX
    ),
    Step.PLAN_RUN: StepDefinition("curator.runs.job_handlers.induce.plan_run", JobType.RUN),
    Step.INDUCE_BATCH: StepDefinition("curator.runs.job_handlers.induce.induce_batch", JobType.RUN),
    Step.FINALIZE_RUN: StepDefinition("curator.runs.job_handlers.induce.finalize_run", JobType.RUN),
    Step.SURVEY_TERMS: StepDefinition("curator.runs.job_handlers.survey.rank_terms", JobType.SURVEY),
    Step.SPLIT_CARD: StepDefinition("curator.review.job_handlers.split_card", JobType.REVIEW, queue=JobQueue.SHORT),
    Step.DRAW_MAP: StepDefinition("curator.senses.job_handlers.draw_map", JobType.REVIEW, queue=JobQueue.SHORT),
    Step.MAKE_RELEASE: StepDefinition(
        "curator.releases.job_handlers.create_release", JobType.RELEASE, queue=JobQueue.SHORT
    ),
    Step.TRAIN_MODEL: StepDefinition("curator.labelling.job_handlers.labelling.train_model", JobType.LABELLING),
    Step.LABEL_CORPUS: StepDefinition("curator.labelling.job_handlers.labelling.label_corpus", JobType.LABELLING),
    Step.PREPARE_RANKING: StepDefinition("curator.labelling.job_handlers.ranking.prepare_ranking", JobType.LABELLING),
    Step.EVALUATE_LINEUP: StepDefinition("curator.experiments.job_handlers.run_lineup", JobType.EXPERIMENT),
    Step.EVALUATE_SWEEP: StepDefinition("curator.experiments.job_handlers.run_sweep", JobType.EXPERIMENT),
    Step.EVALUATE_HOMONYMS: StepDefinition(
        "curator.experiments.job_handlers.run_homonym_experiment", JobType.EXPERIMENT
    ),
    Step.DELETE_TEXT: StepDefinition(
        "curator.deletion.job_handlers.delete_text", JobType.DELETION, is_cancellable=False
    ),
}


def get_steps(*job_types: JobType) -> list[str]:
    """Return the steps of `job_types`, for a filter on `Job.step`."""
    return [step for step, definition in STEP_DEFINITIONS.items() if definition.job_type in job_types]
