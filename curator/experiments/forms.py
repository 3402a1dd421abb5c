"""Forms that start an experiment, derived from its configuration class."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms

from curator.experiments import services
from curator.imports.vector_files import list_vector_choices
from curator.models import Job
from curator.web.form_fields import CorpusField, build_form_fields
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora


class ExperimentForm(forms.Form):
    experiment_type: services.ExperimentType[Any, Any]

    def __init__(self, actor: Actor, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        self.vector_choices = list_vector_choices(actor)
        self.fields["corpus"].queryset = list_project_corpora(actor)  # type: ignore[attr-defined]
        config_class = self.experiment_type.config_class
        self.fields |= build_form_fields(config_class, exclude=list(self.fields), vectors=self.vector_choices)

    def start_job(self, actor: Actor) -> Job:
        raise NotImplementedError


class EvaluationForm(ExperimentForm):
    experiment_type = services.EVALUATIONS
    step = forms.ChoiceField(choices=services.EVALUATION_TITLES.items())
    corpus = CorpusField(None, empty_label=None)
    ks = forms.RegexField(
        r"^\d{1,3}([,; ]+\d{1,3})*[,;]?$",
        strip=True,
        label="Senses a term (k)",
        initial=experiment_type.config_class.ks[0],
        help_text="A line-up takes several, such as 4, 5.",
        error_messages={"invalid": "Give whole numbers, such as 4, 5."},
    )

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "step"]

    def clean_ks(self) -> list[int]:
        return list(map(int, re.findall(r"\d+", self.cleaned_data["ks"])))

    def start_job(self, actor: Actor) -> Job:
        values = self.cleaned_data
        return services.start_evaluation(actor, values["step"], values["corpus"].pk, values)


class HomonymsForm(ExperimentForm):
    experiment_type = services.HOMONYM_EXPERIMENTS
    terms = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "placeholder": "One term a line"}),
        help_text="Leave it empty for all that have enough labelled contexts.",
    )
    corpus = CorpusField(None, empty_label=None, required=False, help_text="For counts and skip-gram.")

    def __init__(self, actor: Actor, data: Mapping[str, Any] | None) -> None:
        super().__init__(actor, data)
        self.fields["vectors"].initial = [name for name, _ in self.vector_choices if name != "skip-gram"][:2]

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("terms", "vectors")]

    def start_job(self, actor: Actor) -> Job:
        values, corpus = self.cleaned_data, self.cleaned_data["corpus"]
        return services.start_homonym_experiment(actor, corpus and corpus.pk, values["terms"], values)
