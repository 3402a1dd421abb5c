from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from curator.imports.job_handlers.reading import (
    build_read_notes,
    describe_files,
    handle_read_questions,
    parse_read_params,
)
from curator.jobs.context import JobContext
from induction.features.mutual_information import build_sense_profiles
from induction.naming import suggest_sense_names
from inventory.actions.import_projection import project_imported_terms
from inventory.actions.imports import InventoryImport, SenseHint
from inventory.actions.staging import StaleImportError, open_staging_tables
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadReport
from sensewright.formatting import format_count
from sensewright.progress import ProgressCallback
from sensewright.records import Inventory, TermEntry


@handle_read_questions
def import_inventory_files(context: JobContext) -> None:
    context.report_progress("Reading the files", 0, 0)
    report = ReadReport()
    inventory = read_inventory(*parse_read_params(context.params), report)
    hints = _compute_hints(inventory.terms, context.report_progress)
    inventory_import = InventoryImport(context.actor, inventory, hints, describe_files(report))
    while not context.is_released:
        context.report_progress("Storing senses", 0, 0)
        with open_staging_tables(), suppress(StaleImportError):
            inventory_import.stage_rows()
            _finish_import(context, inventory_import, inventory, report)
    project_imported_terms(context.actor, inventory_import.last_change_id)


def _finish_import(
    context: JobContext, inventory_import: InventoryImport, inventory: Inventory, report: ReadReport
) -> None:
    contents = _describe_inventory(inventory)
    with context.complete_job() as result:
        added = inventory_import.apply_rows()
        result["summary"] = (
            f"Read {contents} from {describe_files(report)}. New to the project: "
            f"{_format_counts(added.terms, added.senses, added.contexts)}."
        )
        result["notes"] = build_read_notes(report)
        if added.named_count:
            result["notes"].append(
                f"A vocabulary named {format_count(added.named_count, 'sense')} that had only a concept id."
            )
        result["conflicts"] = [asdict(conflict) for conflict in added.conflicts]


def _compute_hints(entries: Sequence[TermEntry], progress: ProgressCallback) -> list[list[SenseHint]]:
    hints = []
    for entry_index, entry in enumerate(entries):
        progress("Profiling senses", entry_index, len(entries))
        if not any(sense.contexts for sense in entry.senses):
            hints.append([SenseHint()] * len(entry.senses))
            continue
        all_named = all(sense.name for sense in entry.senses)
        names = [None] * len(entry.senses) if all_named else suggest_sense_names(entry)
        hints.append(
            [SenseHint(profile, name or "") for profile, name in zip(build_sense_profiles(entry), names, strict=True)]
        )
    return hints


def _describe_inventory(inventory: Inventory) -> str:
    senses = [sense for entry in inventory.terms for sense in entry.senses]
    context_count = sum(len(sense.contexts) for sense in senses)
    return _format_counts(len(inventory.terms), len(senses), context_count)


def _format_counts(term_count: int, sense_count: int, context_count: int) -> str:
    return (
        f"{format_count(term_count, 'term')}, {format_count(sense_count, 'sense')} and "
        f"{format_count(context_count, 'labelled context')}"
    )
