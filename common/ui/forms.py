"""How forms are drawn and read."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext_lazy as _

from common.ui.errors import Refused

LARGEST_ID = 2**63 - 1


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The data of a form that a link or a script filled in, where there is no page to show errors on."""
    if not form.is_valid():
        labels = {name: field.label or name for name, field in form.fields.items()}
        faults = (f"{labels.get(name, name)}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
        raise Refused(" ".join(faults))
    return form.cleaned_data


def any_of(label: Any, choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", _("Any")), *choices], required=False)


class IdField(forms.IntegerField):
    def __init__(self, *, required: bool = False, widget: Any = forms.HiddenInput) -> None:
        super().__init__(required=required, widget=widget, min_value=0, max_value=LARGEST_ID)


class IdListField(forms.Field):
    widget = forms.MultipleHiddenInput
    one = IdField(required=True)

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> list[int]:
        return [self.one.clean(item) for item in value or []]


class PercentField(forms.FloatField):
    """Shown from 0 to 100, and stored from 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else percent / 100
