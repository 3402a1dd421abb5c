"""Helpers that all import handlers share."""

import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from curator.imports.option_hints import ANSWERABLE_ERRORS, add_option_hint
from curator.jobs.context import JobContext
from sensewright.formats.options import (
    ColumnsNeeded,
    DamagedRecordError,
    DateOrderNeeded,
    DeletedDocumentsError,
    PatientColumnNeeded,
    ReadOptions,
    ReadReport,
)
from sensewright.formats.preview import build_preview
from sensewright.formatting import format_count

JobHandler = Callable[[JobContext], None]

_QUESTION_TOPICS: dict[type[Exception], str] = {
    ColumnsNeeded: "columns",
    DateOrderNeeded: "date-order",
    DamagedRecordError: "damaged",
    PatientColumnNeeded: "patient-column",
    DeletedDocumentsError: "deleted-documents",
}


def handle_read_questions(handler: JobHandler) -> JobHandler:
    """Turn an answerable error of `handler` into a question, or into an option hint for a command."""

    @wraps(handler)
    def run_handler(context: JobContext) -> None:
        paths, options = parse_read_params(context.params)
        if context.params["preview"] and build_preview(paths, context.params["purpose"], options):
            return context.request_input({"about": "columns", "cause": ""})
        try:
            handler(context)
        except ANSWERABLE_ERRORS as error:
            if context.actor.user is None:
                raise add_option_hint(error) from None
            discard_drafts(context)
            question: dict[str, Any] = {"about": _QUESTION_TOPICS[type(error)], "cause": str(error)}
            if isinstance(error, PatientColumnNeeded):
                question |= {"columns": error.columns, "is_table": error.is_table}
            context.request_input(question)

    return run_handler


def get_draft_name(context: JobContext) -> str:
    """Return a directory name unique to this attempt, since an abandoned attempt may still be writing."""
    return f"draft-{context.job.attempt}"


def discard_drafts(context: JobContext) -> None:
    for staging_directory in context.job.directory.glob("draft-*"):
        shutil.rmtree(staging_directory, ignore_errors=True)


def parse_read_params(params: dict[str, Any]) -> tuple[list[Path], ReadOptions]:
    return [Path(path) for path in params["paths"]], ReadOptions(**params["options"])


def describe_files(report: ReadReport) -> str:
    formats = " and ".join(dict.fromkeys(file.format for file in report.files))
    return f"{format_count(len(report.files), 'file')} ({formats})"


def build_read_notes(report: ReadReport) -> list[str]:
    """Return notes on the column roles that were used and the records that were skipped."""
    column_mappings = (file.columns for file in report.files if file.columns and "UMN" not in file.format)
    layouts = (", ".join(f"{name} as {role}" for role, name in columns.items()) for columns in column_mappings)
    return [*(f"Columns read: {layout}." for layout in dict.fromkeys(layouts)), *report.format_notes()]
