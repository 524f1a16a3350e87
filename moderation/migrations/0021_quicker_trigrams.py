"""PostgreSQL finds the same trigrams with less work, so its index stays as it is."""

from django.db import migrations

# In the select list, the three arrays are read in step without being stored first.
FUNCTION = """
CREATE OR REPLACE FUNCTION trigrams_of(words text) RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
DECLARE
    signs text[] := string_to_array(' ' || words || ' ', NULL);
    size integer := cardinality(signs);
BEGIN
    RETURN array_to_tsvector(ARRAY(SELECT unnest(signs[:size - 2]) || unnest(signs[2:size - 1]) || unnest(signs[3:])));
END $$
"""


def replace(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(FUNCTION)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0020_neighbours_in_order")]
    operations = [migrations.RunPython(replace)]
