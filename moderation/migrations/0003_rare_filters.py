"""Indexes for filters that few rows pass, where PostgreSQL would otherwise walk a whole queue or the log."""

from django.db import migrations

STATEMENTS = [
    "CREATE INDEX queue_by_language_and_risk ON moderation_comment (queue, language, score DESC, id)",
    "CREATE INDEX rejections ON moderation_decision (id) WHERE status = 'rejected'",
]


def create(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        for statement in STATEMENTS:
            schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0002_search")]
    operations = [migrations.RunPython(create)]
