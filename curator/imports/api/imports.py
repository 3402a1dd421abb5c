"""Starting file and PubMed imports, and answering their questions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Schema, UploadedFile

from curator.imports import services
from curator.imports.forms import apply_patient_answer
from curator.imports.job_handlers.reading import parse_read_params
from curator.imports.services import list_import_jobs, resume_import
from curator.imports.uploads import import_files
from curator.imports.vector_files import list_vector_choices, save_vector_file
from curator.models import Job, State
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody, Text, build_source_field
from inventory.actor import Actor
from inventory.models import Role
from sensewright.errors import UserError
from sensewright.formats.preview import build_preview
from sensewright.merging import Conflict

operation = OperationRouter("imports")


class Question(Schema):
    about: Literal["columns", "date-order", "damaged", "patient-column", "deleted-documents"]
    cause: str
    columns: list[str] = Field([], description="For patient-column: the columns that may identify patients.")


class ImportOut(JobOut):
    question: Question | None = build_source_field("result.question")


class Upload(Schema):
    name: Text = Field("", description="Of a corpus or a vocabulary. The default is the first file's.")
    server_path: Text = Field("", max_length=200, description="Relative to SENSEWRIGHT_IMPORT_ROOT.")
    preview: bool = Field(False, description="Stop and ask for a table's columns.")


class PubMedQuery(RequestBody):
    query: Text
    name: Text = ""


class ReadingChoices(RequestBody):
    """An omitted field keeps its value."""

    columns: dict[Text, Text] | None = Field(None, description="From a role to a column's name or number.")
    header_row: int | None = Field(None, ge=0, lt=2**31)
    separator: Literal["", ",", "\t", ";", "|"] | None = None
    sheet: Text | None = Field(None, max_length=100)
    encoding: Text | None = Field(None, max_length=40)
    date_order: Literal["day-first", "month-first"] | None = None
    skip_damaged: bool | None = None
    patient_column: Text | None = Field(None, description="One of the question's columns, or empty for none.")
    deleted_documents: Literal["skip", "import"] | None = None


class ColumnRole(Schema):
    label: str
    required: bool


class TablePreview(Schema):
    file: str
    header: list[str]
    keys: list[str]
    rows: list[list[str]]
    roles: dict[str, ColumnRole]
    columns: dict[str, str]
    header_row: int


class Vectors(Schema):
    value: str
    label: str


@operation("GET /imports", list[ImportOut], Role.ADMIN)
def list_imports(actor: Actor) -> Iterable[Job]:
    return list_import_jobs(actor)


@operation("POST /imports/inventory", JobOut, Role.ADMIN)
def import_inventory(actor: Actor, form: Form[Upload], files: File[list[UploadedFile]] = []) -> Job:  # noqa: B006
    return import_files(actor, services.import_inventory, files, form.server_path, form.preview)


@operation("POST /imports/corpus", JobOut, Role.ADMIN)
def import_corpus(actor: Actor, form: Form[Upload], files: File[list[UploadedFile]] = []) -> Job:  # noqa: B006
    start_import = partial(services.import_corpus, name=form.name)
    return import_files(actor, start_import, files, form.server_path, form.preview)


@operation("POST /imports/vocabulary", JobOut, Role.ADMIN)
def import_vocabulary(actor: Actor, form: Form[Upload], files: File[list[UploadedFile]] = []) -> Job:  # noqa: B006
    start_import = partial(services.import_vocabulary, name=form.name)
    return import_files(actor, start_import, files, form.server_path, form.preview)


@operation("POST /imports/pubmed", JobOut, Role.ADMIN)
def import_pubmed(actor: Actor, body: PubMedQuery) -> Job:
    """Sends the query to NCBI."""
    return services.import_pubmed(actor, body.query, body.name)


@operation("GET /imports/{int:job_id}", ImportOut, Role.ADMIN)
def get_import(actor: Actor, job_id: DatabaseId) -> Job:
    return get_object_or_404(list_import_jobs(actor), pk=job_id)


@operation("GET /imports/{job_id}/preview", TablePreview, Role.ADMIN)
def preview_table(actor: Actor, job_id: DatabaseId) -> Any:
    """Return the first rows and the detected columns of an import that is waiting for an answer."""
    job = get_import(actor, job_id)
    paths, options = parse_read_params(job.params)
    if job.state == State.ASKING and (table := build_preview(paths, job.params["purpose"], options)):
        return table
    raise UserError("This import has no table that waits for its columns.")


@operation("POST /imports/{job_id}/answer", JobOut, Role.ADMIN)
def answer_import(actor: Actor, job_id: DatabaseId, body: ReadingChoices) -> Job:
    job = get_import(actor, job_id)
    changes = body.model_dump(exclude_none=True, exclude={"patient_column"})
    options = replace(parse_read_params(job.params)[1], **changes)
    if body.patient_column is not None:
        options = apply_patient_answer(job, options, body.patient_column)
    resume_import(actor, job, options)
    return get_import(actor, job_id)


@operation("GET /imports/{job_id}/conflicts", list[Conflict], Role.ADMIN)
def list_conflicts(actor: Actor, job_id: DatabaseId) -> list[Any]:
    return get_import(actor, job_id).result.get("conflicts", [])


@operation("GET /vectors", list[Vectors], Role.ADMIN)
def list_vectors(actor: Actor) -> list[dict[str, str]]:
    return [{"value": value, "label": label} for value, label in list_vector_choices(actor)]


@operation("POST /vectors", None, Role.ADMIN)
def upload_vectors(actor: Actor, file: File[UploadedFile]) -> None:
    """Store a word2vec file, which runs can then choose."""
    save_vector_file(actor, file)
