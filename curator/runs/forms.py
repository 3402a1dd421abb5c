from collections.abc import Mapping
from typing import Any

from django import forms

from curator.imports.vector_files import list_vector_choices
from curator.runs.corpus_facets import get_corpus_facets
from curator.runs.services import select_terms
from curator.web.form_fields import CorpusField, build_form_fields
from induction.methods import METHODS
from induction.parameters import build_settings
from induction.settings import RunSettings
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError


class RunForm(forms.Form):
    """After validation, provides `selected_terms` and `settings`."""

    corpus = CorpusField(None, empty_label=None)
    terms = forms.CharField(required=False, widget=forms.Textarea({"rows": 7, "placeholder": "One term a line"}))

    def __init__(self, actor: Actor, data: Mapping[str, Any] | None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        self.actor = actor
        self.fields["corpus"].queryset = list_project_corpora(actor)  # type: ignore[attr-defined]
        self._add_parameter_fields()
        if term_count := list_project_terms(actor).count():
            self.fields["terms"].help_text = f"Leave it empty for all {term_count:,} of the inventory."

    def list_method_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("corpus", "terms", "kinds", "since", "until")]

    def _add_parameter_fields(self) -> None:
        """Add the fields of `RunSettings`, with the note types and dates of the selected corpus."""
        all_corpora = list(list_project_corpora(self.actor))
        selected = [corpus for corpus in all_corpora if str(corpus.pk) == str(self["corpus"].value())]
        self.facets = get_corpus_facets((selected or all_corpora)[0]) if all_corpora else None
        self.fields |= build_form_fields(
            RunSettings,
            method=[(name, name) for name in METHODS],
            vectors=list_vector_choices(self.actor),
            kinds=[(kind, f"{kind} ({count:,})") for kind, count in self.facets.kinds] if self.facets else [],
        )
        if self.facets:
            self.fields["since"].widget.attrs["placeholder"] = self.facets.first_date
            self.fields["until"].widget.attrs["placeholder"] = self.facets.last_date

    def clean(self) -> None:
        try:
            self.settings = build_settings(RunSettings, self.cleaned_data)
            self.selected_terms = select_terms(self.actor, self.cleaned_data.get("terms", ""))
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
