"""Schemas and field types shared by several API routers."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import BaseModel, BeforeValidator, ConfigDict, Strict, create_model

from curator.models import State
from induction.parameters import list_parameters
from inventory.models import Kind, Role
from sensewright.errors import UserError

DatabaseId = Annotated[int, Field(ge=0, lt=2**53)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]  # PostgreSQL cannot store NUL
KindName = Annotated[Kind, Strict(False)]  # strict mode would accept only enum instances
RoleName = Literal["viewer", "annotator", "adjudicator", "admin"]
StoredRole = Annotated[RoleName, BeforeValidator(lambda number: Role(number).name.lower())]


def build_source_field(path: str) -> Any:
    """Return a field that reads the dotted attribute `path`, and is null if a part of it is missing."""
    return Field(None, validation_alias=path)


class RequestBody(BaseModel):
    """Rejects unknown fields and wrong types, which would otherwise be ignored or coerced silently."""

    model_config = ConfigDict(extra="forbid", strict=True)


def build_body_schema(settings_class: type) -> Any:
    """Return a `RequestBody` base class with one field per parameter. `settings_class` validates the bounds."""
    fields: dict[str, Any] = {}
    for parameter in list_parameters(settings_class):
        annotation: Any = Text if parameter.item_type is str else parameter.item_type
        default = parameter.default
        if parameter.is_multiple:
            annotation, default = list[annotation], list(default)
        elif default is None:
            annotation |= None
        fields[parameter.name] = (annotation, Field(default, description=parameter.description))
    return create_model(f"{settings_class.__name__}Body", __base__=RequestBody, **fields)


class Error(Schema):
    error: str


class JobOut(Schema):
    id: int
    title: str
    state: State
    stage: str
    done: int
    total: int
    error: str
    summary: str | None = build_source_field("result.summary")
    notes: list[str] | None = build_source_field("result.notes")
    run: int | None = build_source_field("run.number")
    release: int | None = build_source_field("result.release")
    created_at: datetime
    ended_at: datetime | None


class SenseOut(Schema):
    id: int
    public_id: str
    term_id: int
    label: str
    name: str
    concept: str
    variants: list[str]
    definition: str
    sources: list[str]
    attested: bool
    profile: list[str]
    decided_by: str
    decided_in: str
    decided_at: datetime | None
    retired: bool
    merged_into_id: int | None
    status: str = Field(description="active, withdrawn, merged or retired. `retired` is true unless it is active.")
    is_new: bool = Field(description="Whether this project's review added it, and a card still accepts it as new.")
    other_concepts: list[str] = Field(description="Further concept ids, usually from other vocabularies.")


class TermRunOut(Schema):
    id: int
    run: int = Field(validation_alias="run.number")
    corpus_id: int = Field(validation_alias="run.corpus_id")
    term_id: int
    term: str = Field(validation_alias="term.name")
    status: str
    occurrences: int
    reviewers: int
    cards: int
    open_cards: int


def validate_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UserError(f"'{name}' must be one of [{', '.join(choices)}], got '{value[:80]}'.")


class ActivityOut(Schema):
    username: str | None = build_source_field("user.username")
    action: str
    subject: str
    with_text: bool
    notes: list[str]
    at: datetime
