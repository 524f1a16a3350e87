import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=8)),
                ("number", models.PositiveIntegerField()),
                ("model_name", models.CharField(max_length=40)),
                ("file", models.FileField(blank=True, upload_to="models")),
                ("checksum", models.CharField(blank=True, max_length=64)),
                (
                    "fingerprint",
                    models.CharField(blank=True, help_text="Of its examples, settings and seed.", max_length=32),
                ),
                ("label_count", models.PositiveIntegerField(default=0)),
                ("neural", models.BooleanField(default=False)),
                ("active", models.BooleanField(default=False)),
                (
                    "answers_requests",
                    models.BooleanField(
                        default=False,
                        help_text="The active model, or the light one that answers ahead of a neural one.",
                    ),
                ),
                ("test_figures", models.JSONField(null=True)),
                ("measured_at", models.DateTimeField(null=True)),
                ("problem", models.TextField(blank=True, help_text="Why its file last failed to load.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=8)),
                ("text", models.TextField()),
                ("digest", models.CharField(max_length=32, null=True, unique=True)),
                ("group", models.BigIntegerField(db_index=True, help_text="Shared by copies and respellings.")),
                ("folded", models.TextField()),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "Train"), ("validation", "Validation"), ("test", "Test")], max_length=10
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("moderation", "Moderation"),
                            ("useful", "Most useful"),
                            ("audit", "Random audit"),
                            ("import", "Import"),
                            ("added", "Added text"),
                            ("api", "API"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[("offensive", "Offensive"), ("not_offensive", "Not offensive")],
                        max_length=13,
                    ),
                ),
                ("label_changed_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["language", "split", "label", "source"], name="example_counts"),
                    models.Index(fields=["language", "split", "label_changed_at"], name="example_changes"),
                ],
            },
        ),
        migrations.CreateModel(
            name="TrainingSet",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="classifiers.modelversion",
                    ),
                ),
                ("example_ids", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Promotion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="classifiers.modelversion"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="promotions",
                        to="classifiers.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RetrainingPlan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=8)),
                ("model_name", models.CharField(default="adapted", max_length=40)),
                ("every_days", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("after_labels", models.PositiveIntegerField(blank=True, null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("language",), name="one_plan_a_language")],
            },
        ),
        migrations.CreateModel(
            name="TrainingRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("fraction", models.FloatField(default=0)),
                ("message", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("language", models.CharField(max_length=8)),
                ("model_name", models.CharField(max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("automatic", models.BooleanField(default=False)),
                ("device", models.CharField(blank=True, max_length=100)),
                ("epochs", models.JSONField(default=list)),
                ("report", models.JSONField(default=dict, help_text="The comparison with the model that was active.")),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="modelversion",
            name="run",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="version",
                to="classifiers.trainingrun",
            ),
        ),
        migrations.AddConstraint(
            model_name="trainingrun",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("queued", "running"))),
                fields=("language",),
                name="one_run_a_language",
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("language", "number"), name="version_number"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)), fields=("language",), name="one_active_version"
            ),
        ),
    ]
