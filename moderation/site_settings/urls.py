from django.urls import path

from moderation.site_settings import authors, categories, sites, thresholds, words

urlpatterns = [
    path("sites/", sites.sites, name="sites"),
    path("sites/<int:pk>/", sites.site, name="site"),
    path("sites/<int:pk>/keys/", sites.keys, name="site-keys"),
    path("sites/<int:pk>/keys/<int:key>/revoke/", sites.revoke, name="key-revoke"),
    path("sites/<int:pk>/thresholds/<language:language>/", thresholds.thresholds, name="site-thresholds"),
    path("sites/<int:pk>/categories/", categories.categories, name="site-categories"),
    path("sites/<int:pk>/words/", words.words, name="site-words"),
    path("sites/<int:pk>/authors/", authors.authors, name="site-authors"),
]
