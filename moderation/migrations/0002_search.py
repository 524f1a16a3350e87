"""What Django's models cannot declare: the search index, and the orderings that PostgreSQL needs."""

from django.db import migrations

STATEMENTS = {
    "sqlite": [
        # The ascii tokenizer keeps every non-ASCII character inside its word, vowel signs included.
        "CREATE VIRTUAL TABLE moderation_search USING fts5"
        "(words, content='', tokenize='ascii', detail=none, columnsize=0)",
    ],
    "postgresql": [
        # The words are already folded, so PostgreSQL's own parser and locale are kept out of it.
        "CREATE INDEX comments_by_word ON moderation_comment USING gin "
        "(array_to_tsvector(array_remove(string_to_array(search_words, ' '), '')))",
        # PostgreSQL cannot merge the runs of each site and language in order, as SQLite does.
        "CREATE INDEX queue_by_risk ON moderation_comment (queue, score DESC, id)",
        "CREATE INDEX queue_by_age ON moderation_comment (queue, id)",
    ],
}


def create(apps, schema_editor):
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]
    operations = [migrations.RunPython(create)]
