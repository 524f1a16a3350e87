from django.urls import include, path

from moderation.pages import bulk, comment, dashboard, desk, log, policy, privacy, sites, uploads, webhooks

urlpatterns = [
    path("queue/<queue:queue>/", desk.one_at_a_time, name="queue"),
    path("queue/<queue:queue>/list/", desk.as_list, name="queue-list"),
    path("queue/<queue:queue>/next/", desk.next_cards, name="queue-next"),
    path("queue/<queue:queue>/decide/<int:pk>/", desk.decide_card, name="decide"),
    path("queue/<queue:queue>/bulk/", bulk.bulk, name="bulk"),
    path("undo/", desk.undo_card, name="undo"),
    path("release/", desk.release_cards, name="release"),
    path("batches/<uuid:batch>/", bulk.result, name="batch"),
    path("comments/<int:pk>/", comment.detail, name="comment"),
    path("comments/<int:pk>/note/", comment.add_note, name="note"),
    path("comments/<int:pk>/language/", comment.set_language, name="comment-language"),
    path("comments/<int:pk>/author/", comment.set_author_standing, name="comment-author"),
    path("comments/<int:pk>/erase/", privacy.erase, name="erase"),
    path("log/", log.log, name="log"),
    path("log/export.<str:extension>", log.export, name="log-export"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("upload/", include(uploads.COMMENTS.urls())),
    path("samples/", uploads.samples, name="samples"),
    path("sites/", sites.sites, name="sites"),
    path("sites/<int:pk>/", sites.site, name="site"),
    path("sites/<int:pk>/keys/", sites.keys, name="site-keys"),
    path("sites/<int:pk>/keys/<int:key>/revoke/", sites.revoke, name="key-revoke"),
    path("sites/<int:pk>/thresholds/<language:language>/", policy.thresholds, name="site-thresholds"),
    path("sites/<int:pk>/words/", policy.words, name="site-words"),
    path("sites/<int:pk>/authors/", policy.authors, name="site-authors"),
    path("sites/<int:pk>/webhook/", webhooks.webhook, name="site-webhook"),
    path("sites/<int:pk>/webhook/replay/", webhooks.replay_deliveries, name="webhook-replay"),
    path("retention/", privacy.retention, name="retention"),
]
