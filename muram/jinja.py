"""Jinja draws the desk's cards, in a third of the time that Django's templates take. It draws nothing else."""

from datetime import datetime
from typing import Any

from django.urls import reverse
from django.utils.formats import localize
from django.utils.timezone import localtime
from django.utils.translation import gettext
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from common.ui import display
from muram.connectors.health import why_not_shown


def environment(**options: Any) -> Environment:
    options["undefined"] = StrictUndefined
    jinja = Environment(**options)
    jinja.filters.update(display.register.filters, local_time=_local_time)
    jinja.globals.update(_=_translate, url=_url, why_not_shown=why_not_shown)
    return jinja


def _translate(message: str) -> Markup:
    """`format` escapes what it fills in. `makemessages` finds a message only at the start of a tag, and no plural."""
    return Markup(gettext(message))


def _url(view: str, *arguments: Any, **query: Any) -> str:
    return reverse(view, args=arguments, query=query)


def _local_time(moment: datetime) -> str:
    return localize(localtime(moment))
