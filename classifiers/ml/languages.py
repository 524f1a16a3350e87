"""The languages that have a model."""

LANGUAGES = {"ta": "Tamil", "ml": "Malayalam", "en": "English"}
OTHER = "other"
LANGUAGE_NAMES = {**LANGUAGES, OTHER: "Other"}
