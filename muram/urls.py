from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from classifiers.ml.languages import LANGUAGES
from muram import error_pages, navigation


class LanguageConverter(StringConverter):
    regex = "|".join(LANGUAGES)


register_converter(LanguageConverter, "language")

urlpatterns = [
    # Each request tries these in order, so the busiest come first.
    path("", include("muram.api.urls")),
    path("", include("moderation.urls")),
    path("", include("muram.labelling.urls")),
    path("", include("muram.connectors.urls")),
    path("", include("muram.learning.urls")),
    path("", include("muram.alerts.urls")),
    path("", include("muram.reports.urls")),
    path("", include("annotation.urls")),
    path("models/", include("classifiers.urls")),
    path("", include("common.accounts.urls")),
    path("", navigation.home, name="home"),
    path("counts/", navigation.counts, name="counts"),
    path("", include("muram.status.urls")),
]

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error
