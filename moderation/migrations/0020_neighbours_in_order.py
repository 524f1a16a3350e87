"""On PostgreSQL, a story's and an author's comments in order of id. It walked the whole table for a card's context.

SQLite's indexes end in the id by themselves, and without statistics it needs the queue among their first columns.
"""

from django.db import migrations


def replace(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        for column in ("thread", "author"):
            schema_editor.execute(f"DROP INDEX comments_by_{column}")
            schema_editor.execute(
                f"CREATE INDEX comments_by_{column} ON moderation_comment ({column}, site_id, id) INCLUDE (queue)"
            )


class Migration(migrations.Migration):
    dependencies = [("moderation", "0019_rejections_by_time")]
    operations = [migrations.RunPython(replace, migrations.RunPython.noop)]
