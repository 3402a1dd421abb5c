"""The options, report and errors of reading files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.text import format_counts


@dataclass(frozen=True)
class ReadOptions:
    """JSON-serializable through `asdict`. An empty option is detected from the file."""

    # A role such as "text" -> a column's name, or its number from 1, or "" for none.
    columns: dict[str, str] = field(default_factory=dict)
    format: str = ""  # a key of catalogue.FORMATS
    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    header_row: int | None = None  # the line that holds the header, from 1; 0 if there is none
    date_order: str = ""  # "day-first" or "month-first"
    skip_damaged: bool = False
    # Files may name their patient column differently. After columns["patient"], a file uses the first of
    # `patient_columns` that it has, and else a recognised patient id that is not in `non_patient_columns`.
    patient_columns: list[str] = field(default_factory=list)
    non_patient_columns: list[str] = field(default_factory=list)
    ask_patient_column: bool = True  # if False, `PatientColumnNeeded` is never raised
    # What an import into a project does with documents that were deleted from that project earlier.
    deleted_documents: Literal["ask", "skip", "import"] = "ask"


@dataclass
class FileReport:
    name: str
    format: str  # a label such as "PubMed XML"
    documents: int = 0  # senses in an inventory, concepts in a vocabulary
    columns: dict[str, str] = field(default_factory=dict)  # of a table: role -> the column that was read


@dataclass
class ReadReport:
    """Counts and messages collected while files are read. Contains no corpus text."""

    files: list[FileReport] = field(default_factory=list)
    empty: int = 0  # records with no text
    duplicates: int = 0  # records that repeat an earlier one, and were left out
    renamed: int = 0  # documents kept as ID~2, ID~3... because another text already had their id
    replaced: int = 0  # PubMed records that a later version replaced
    deleted: int = 0  # PubMed records that an update file deleted
    not_senses: int = 0  # rows with a label such as UNSURED SENSE
    skipped: list[str] = field(default_factory=list)  # a message per damaged record or unsupported file
    skipped_count: int = 0  # includes those past `limits.MAX_SKIPPED_MESSAGES`
    conflicts: list[str] = field(default_factory=list)  # where inventory files disagree
    selected_patient_columns: dict[str, bool] = field(default_factory=dict)  # name -> whether a file has it
    unused_patient_columns: dict[str, str] = field(default_factory=dict)  # name -> the column that was used
    assumptions: dict[str, int] = field(default_factory=dict)  # description -> number of files or records
    bytes_read: int = 0
    bytes_total: int = 0

    def add_skipped(self, message: str) -> None:
        self.skipped_count += 1
        if len(self.skipped) < limits.MAX_SKIPPED_MESSAGES:
            self.skipped.append(message)

    def count_assumption(self, description: str) -> None:
        self.assumptions[description] = self.assumptions.get(description, 0) + 1

    def format_notes(self) -> list[str]:
        """Return a message for each kind of record that was omitted or changed."""
        counts = {
            "Records with no text, left out": self.empty,
            "Repeated records, left out": self.duplicates,
            "Documents whose id was taken, kept with ~2, ~3... after it": self.renamed,
            "Records replaced by a later version": self.replaced,
            "Records deleted by an update file": self.deleted,
            "Rows whose label is not a sense, left out": self.not_senses,
            "Further records or files skipped": self.skipped_count - len(self.skipped),
        }
        skipped_notes = (f"Skipped {message}" for message in self.skipped)
        unused_column_notes = (
            f"Patient ids were read from '{used_name}', and not from '{name}'."
            for name, used_name in self.unused_patient_columns.items()
        )
        return [*skipped_notes, *format_counts(counts | self.assumptions), *unused_column_notes, *self.conflicts]


DEFAULT_READ_OPTIONS = ReadOptions()


class DamagedRecordError(UserError):
    """One record cannot be read. With `skip_damaged` the rest of the file can."""


class ColumnsNeeded(UserError):
    """A table's columns were not recognised. Show `build_preview`, and pass the selection as `columns`."""


class PatientColumnNeeded(UserError):
    """One of `columns` may identify patients. Answer in `patient_columns` or `non_patient_columns`."""

    def __init__(self, message: str, columns: Sequence[str] = (), is_table: bool = False) -> None:
        super().__init__(message)
        self.columns = list(columns)
        self.is_table = is_table


class DateOrderNeeded(UserError):
    """Every date could be day-first or month-first. Ask, and pass the answer as `date_order`."""


class DeletedDocumentsError(UserError):
    """An import contains documents that were deleted earlier. Pass the answer as `deleted_documents`."""


class UnsupportedFileError(UserError):
    """The file's format does not suit the import. In a directory or archive it is skipped and reported."""
