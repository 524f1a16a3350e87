import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("classifiers", "0001_initial"),
        ("common", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "example",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="classifiers.example",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LabellingSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "guidelines",
                    models.TextField(
                        default="Offensive\n- Insults, slurs or obscenities aimed at a person or a group, in any language, script or spelling.\n- Contempt for a caste, religion, gender, sexuality, disability or place of origin.\n- Threats, wishes of harm, and sexual remarks about someone.\n- Swearing, even when it is aimed at nobody.\n\nNot offensive\n- Criticism of a film, an article, a policy or someone's work, however blunt.\n- Naming a caste, religion or gender without contempt.\n- Friendly address (da, di, machan, aliya) and teasing that both sides seem to enjoy.\n- Quoting abuse in order to condemn or report it.\n- Spam and off-topic comments: they may be unwanted, but they are not offensive.\n\nJudge the words as an ordinary reader would take them. If you cannot tell without more context, or cannot read the language, choose Unsure, and the comment goes to someone else.",
                        max_length=20000,
                    ),
                ),
                ("second_opinion_share", models.FloatField(default=0.1)),
            ],
        ),
        migrations.CreateModel(
            name="Card",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "queue",
                    models.CharField(
                        choices=[
                            ("useful", "Most useful"),
                            ("audit", "Random audit"),
                            ("suspect", "Probably mislabelled"),
                            ("second", "Second opinion"),
                            ("disputed", "Disputed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("language", models.CharField(max_length=8)),
                ("priority", models.FloatField(default=0)),
                ("done", models.BooleanField(default=False)),
                ("lease_until", models.DateTimeField(null=True)),
                (
                    "example",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cards", to="classifiers.example"
                    ),
                ),
                (
                    "leased_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[("offensive", "Offensive"), ("not_offensive", "Not offensive")],
                        help_text="Empty means unsure.",
                        max_length=13,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("moderator", "Moderator's decision"),
                            ("imported", "Imported"),
                            ("blind", "Blind label"),
                            ("correction", "Correction"),
                            ("vote", "Changed own label"),
                            ("retraction", "Undo"),
                        ],
                        max_length=10,
                    ),
                ),
                ("sender", models.CharField(blank=True, help_text="Who sent it through the API.", max_length=30)),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "example",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotations",
                        to="classifiers.example",
                    ),
                ),
                (
                    "retracts",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retraction",
                        to="annotation.annotation",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="common.import"
                    ),
                ),
                (
                    "card",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="answers",
                        to="annotation.card",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(
                condition=models.Q(("done", False)), fields=["queue", "-priority", "id"], name="open_cards"
            ),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(fields=["queue", "language", "done"], name="card_counts"),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.UniqueConstraint(fields=("example", "queue"), name="one_card_a_queue"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(fields=["by", "created_at"], name="annotations_by_person"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(fields=["example", "by"], name="annotations_by_example"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(fields=["sender", "id"], name="annotations_by_sender"),
        ),
    ]
