"""The forms on which an admin answers an import's questions."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from curator.imports.job_handlers.reading import parse_read_params
from curator.models import Job
from sensewright.errors import UserError
from sensewright.formats.options import ReadOptions
from sensewright.formats.preview import Preview, build_preview

SEPARATORS = {"": "As detected", ",": "Comma", "\t": "Tab", ";": "Semicolon", "|": "Bar"}


class LayoutForm(forms.Form):
    """The options that determine how a table is parsed. Changing one reloads the preview."""

    header_row = forms.IntegerField(
        label="Line of the header", min_value=0, required=False, help_text="0 if there is none."
    )
    separator = forms.ChoiceField(choices=list(SEPARATORS.items()), required=False)
    sheet = forms.CharField(label="Sheet of a workbook", required=False, max_length=100)
    encoding = forms.CharField(required=False, max_length=40, help_text="Such as cp1250.")


class ColumnsForm(forms.Form):
    def __init__(self, table: Preview, data: QueryDict | None) -> None:
        super().__init__(data, initial=table.columns, prefix="column")
        for key, role in table.roles.items():
            choices = [("", "Choose…" if role.required else "None"), *zip(table.keys, table.header, strict=True)]
            self.fields[key] = forms.ChoiceField(label=role.label, choices=choices, required=role.required)

    def clean(self) -> None:
        selected_columns = [column for column in self.cleaned_data.values() if column]
        if len(set(selected_columns)) < len(selected_columns):
            raise forms.ValidationError("A column can be chosen only once.")


class ColumnQuestion:
    """The preview of the table of `job`, with its forms bound to `form_data`."""

    def __init__(self, job: Job, form_data: QueryDict | None) -> None:
        paths, self._options = parse_read_params(job.params)
        self.layout = LayoutForm(form_data, initial=vars(self._options))
        self.table: Preview | None = None
        self.error_message = "These files hold no table whose columns can be chosen."
        if self.layout.is_valid():
            self._options = replace(self._options, **self.layout.cleaned_data, columns={}, patient_columns=[])
        try:
            self.table = build_preview(paths, job.params["purpose"], self._options)
        except UserError as error:
            self.error_message = str(error)
        is_answer = form_data is not None and "again" not in form_data
        self.columns = ColumnsForm(self.table, form_data if is_answer else None) if self.table else None

    def get_read_options(self) -> ReadOptions | None:
        if not (self.table and self.layout.is_valid() and self.columns and self.columns.is_valid()):
            return None
        columns, rejected_columns = dict(self.columns.cleaned_data), self._options.non_patient_columns
        # "None" is about the previewed table. It must not switch off the patient ids of the other files.
        if columns.get("patient") == "":
            del columns["patient"]
            if preselected := self.table.columns.get("patient"):
                rejected_columns = [*rejected_columns, preselected]
        return replace(self._options, columns=columns, non_patient_columns=rejected_columns)


def apply_patient_answer(job: Job, options: ReadOptions, column: str) -> ReadOptions:
    """Return `options` with `column` as the answer to the patient question of `job`. "" means none."""
    candidate_columns = job.result.get("question", {}).get("columns", [])
    if not candidate_columns:
        raise UserError("This import is not waiting for a patient column.")
    if not column:
        return replace(options, non_patient_columns=[*options.non_patient_columns, *candidate_columns])
    if column not in candidate_columns:
        raise UserError(f"'patient_column' must be empty or one of {', '.join(candidate_columns)}, not '{column}'.")
    return replace(options, patient_columns=[*options.patient_columns, column])


def apply_choice_answer(job: Job, choice: str) -> ReadOptions:
    """Return the options of `job` with `choice` (date order, damaged or deleted records) applied."""
    changes: dict[str, dict[str, Any]] = {
        "day-first": {"date_order": choice},
        "month-first": {"date_order": choice},
        "skip": {"skip_damaged": True},
        "skip-deleted": {"deleted_documents": "skip"},
        "import-deleted": {"deleted_documents": "import"},
    }
    if choice not in changes:
        raise UserError(f"'choice' must be one of {', '.join(changes)}, not '{choice[:40]}'.")
    return replace(parse_read_params(job.params)[1], **changes[choice])
