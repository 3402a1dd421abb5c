from collections.abc import Collection, Iterable
from typing import Any

from django import forms

from induction.parameters import list_parameters


class CorpusField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.name} ({obj.documents:,} documents)"


def build_form_fields(
    settings_class: type, exclude: Collection[str] = (), **choices: Iterable[tuple[str, str]]
) -> dict[str, forms.Field]:
    """Return one optional field per parameter, for `build_settings(settings_class, cleaned_data)` to read."""
    field_classes = {int: forms.IntegerField, bool: forms.BooleanField, str: forms.CharField}
    fields = {}
    for parameter in list_parameters(settings_class, exclude):
        name = parameter.name
        arguments: dict[str, Any] = {"label": parameter.label, "initial": parameter.default, "required": False}
        if name not in choices:
            fields[name] = field_classes[parameter.item_type](help_text=parameter.help_text, **arguments)
        elif parameter.is_multiple:
            widget = forms.CheckboxSelectMultiple
            fields[name] = forms.MultipleChoiceField(choices=choices[name], widget=widget, **arguments)
        else:
            fields[name] = forms.ChoiceField(choices=choices[name], **arguments)
    return fields
