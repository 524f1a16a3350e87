from django.urls import include, path

from annotation.views import guidelines, uploads, withdrawals

urlpatterns = [
    path("label/add/", uploads.paste, name="paste"),
    path("label/guidelines/", guidelines.edit, name="guidelines"),
    path("data/imports/", include(uploads.LABELS.urls())),
    path("data/imports/<int:pk>/withdraw/", withdrawals.start, name="import-withdraw"),
    path("data/imports/withdrawals/<int:pk>/", withdrawals.watch, name="withdrawal"),
    path("data/imports/withdrawals/<int:pk>/cancel/", withdrawals.cancel, name="withdrawal-cancel"),
    path("data/texts/", include(uploads.TEXTS.urls())),
]
