from sensewright.errors import UserError
from sensewright.formats.options import (
    ColumnsNeeded,
    DamagedRecordError,
    DateOrderNeeded,
    DeletedDocumentsError,
    PatientColumnNeeded,
)

_OPTION_HINTS: dict[type[UserError], str] = {
    DamagedRecordError: "--skip-damaged reads the rest",
    ColumnsNeeded: "see the --...-column options in --help",
    DateOrderNeeded: "--date-order day-first or month-first",
    PatientColumnNeeded: "name it with --patient-column NAME, or pass --no-patient-column if there is none",
    DeletedDocumentsError: "--deleted-documents skip leaves them out; --deleted-documents import adds them",
}
ANSWERABLE_ERRORS = tuple(_OPTION_HINTS)


def add_option_hint(error: UserError) -> UserError:
    """Return a copy of `error` that names the command-line option that resolves it."""
    return UserError(f"{str(error).removesuffix('.')} ({_OPTION_HINTS[type(error)]}).")
