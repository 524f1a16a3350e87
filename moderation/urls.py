from django.urls import include, path

urlpatterns = [
    path("", include("moderation.review.urls")),
    path("", include("moderation.site_settings.urls")),
    path("", include("moderation.privacy.urls")),
    path("", include("moderation.stats.urls")),
    path("", include("moderation.intake.urls")),
    path("", include("moderation.team.urls")),
    path("", include("moderation.complaints.urls")),
]
