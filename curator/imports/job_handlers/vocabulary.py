"""The vocabulary file is built in the job directory, so that a failed import leaves nothing."""

from collections.abc import Iterator
from contextlib import suppress

from curator.imports.job_handlers.reading import (
    build_read_notes,
    describe_files,
    discard_drafts,
    get_draft_name,
    handle_read_questions,
    parse_read_params,
)
from curator.jobs.context import JobContext
from inventory.actions.concept_names import ConceptNaming
from inventory.actions.import_projection import project_imported_terms
from inventory.actions.staging import StaleImportError, open_staging_tables
from inventory.actions.vocabularies import record_vocabulary
from inventory.queries.history import get_last_change_id
from sensewright.formats.options import ReadReport
from sensewright.formats.vocabulary import read_vocabulary
from sensewright.formatting import format_count
from sensewright.records import Concept
from sensewright.vocabulary_file import write_vocabulary


@handle_read_questions
def import_vocabulary_files(context: JobContext) -> None:
    discard_drafts(context)
    draft_path = context.job.directory / get_draft_name(context) / "vocabulary"
    draft_path.parent.mkdir(parents=True)
    report = ReadReport()

    def iter_concepts() -> Iterator[Concept]:
        context.report_progress("Reading the files", 0, 0)
        for read_count, concept in enumerate(read_vocabulary(*parse_read_params(context.params), report)):
            if read_count % 2000 == 0:
                context.report_progress(f"Stored {read_count:,} concepts", 0, 0)
            yield concept
        context.report_progress("Indexing names", 0, 0)

    concept_count = write_vocabulary(iter_concepts(), draft_path)
    last_change_id = get_last_change_id(context.actor)
    naming = ConceptNaming(context.actor, context.params["name"], draft_path)
    while not context.is_released:
        context.report_progress("Naming senses", 0, 0)
        with open_staging_tables(), suppress(StaleImportError):
            naming.stage_rows()
            with context.complete_job() as result:
                named_count = naming.apply_rows()
                result["summary"] = f"Read {format_count(concept_count, 'concept')} from {describe_files(report)}."
                if named_count:
                    result["summary"] += f" It named {format_count(named_count, 'sense')} that had only a concept id."
                result["notes"] = build_read_notes(report)
                final_path = record_vocabulary(
                    context.actor, context.params["name"], context.job.key, concept_count
                ).file
                final_path.parent.mkdir(exist_ok=True)
                draft_path.replace(final_path)
    project_imported_terms(context.actor, last_change_id)
