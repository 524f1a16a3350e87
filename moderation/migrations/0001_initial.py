import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("classifiers", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=255)),
                ("author", models.CharField(blank=True, max_length=255)),
                ("thread", models.CharField(blank=True, max_length=255)),
                ("parent", models.CharField(blank=True, max_length=255)),
                ("created_at", models.DateTimeField(help_text="By the site's clock.", null=True)),
                ("updated_at", models.DateTimeField(help_text="By the site's clock.", null=True)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("history", models.BooleanField(default=False)),
                ("flood_key", models.BigIntegerField(help_text="Shared by copies and disguised copies.")),
                ("language", models.CharField(max_length=8)),
                ("score", models.FloatField(help_text="1 where scoring failed, so that it is seen first.")),
                ("flagged", models.BooleanField()),
                ("model", models.CharField(blank=True, help_text="Empty where scoring failed.", max_length=60)),
                ("awaits_neural", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("approved", "Approved"), ("pending", "Pending"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                (
                    "queue",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("reported", "Reported and appealed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("history", "History"),
                            ("erased", "Erased"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("banned", "The author is banned"),
                            ("reject_word", "It holds a word on the reject list"),
                            ("edited", "It was edited after being rejected or reported"),
                            ("watched", "The author is always reviewed"),
                            ("hold_word", "It holds a word on the hold list"),
                            ("sounds_like", "It sounds like a listed word"),
                            ("unscored", "Scoring failed"),
                            ("uncovered", "No model reads its language"),
                            ("trusted", "The author is trusted"),
                            ("auto_reject", "Its score is over the auto-reject threshold"),
                            ("high_score", "Its score is over the review threshold"),
                            ("low_score", "Its score is under the review threshold"),
                            ("history", "It was imported as history"),
                            ("neural", "The neural model flagged it"),
                            ("recalled", "An annotator found it offensive"),
                            ("report", "A reader reported it"),
                            ("appeal", "The author appealed"),
                            ("approve", "A moderator approved it"),
                            ("offensive", "A moderator rejected it as offensive"),
                            ("spam", "A moderator rejected it as spam"),
                            ("off_topic", "A moderator rejected it as off topic"),
                            ("personal_data", "A moderator rejected it for personal data"),
                        ],
                        max_length=15,
                    ),
                ),
                ("detail", models.CharField(blank=True, help_text="The word-list entry that matched.", max_length=200)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("approve", "Approve"),
                            ("offensive", "Reject as offensive"),
                            ("spam", "Reject as spam"),
                            ("off_topic", "Reject as off topic"),
                            ("personal_data", "Reject for personal data"),
                        ],
                        max_length=15,
                    ),
                ),
                ("waiting_since", models.DateTimeField(help_text="If later than received_at.", null=True)),
                ("review_seconds", models.PositiveIntegerField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("edition", models.PositiveIntegerField(default=1, help_text="Counts its texts.")),
                (
                    "revision",
                    models.PositiveIntegerField(default=1, help_text="Counts its changes; an older one is stale."),
                ),
                ("claimed_until", models.DateTimeField(null=True)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("search_words", models.TextField()),
                ("text", models.TextField()),
                (
                    "claimed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Retention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("days", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("erases_labelled", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "is_sample",
                    models.BooleanField(default=False, help_text="Holds the sample comments, and counts in nothing."),
                ),
                (
                    "thresholds",
                    models.JSONField(
                        default=dict,
                        help_text="For each language: review, reject, and the model they were confirmed for.",
                    ),
                ),
                ("hold_words", models.TextField(blank=True)),
                ("reject_words", models.TextField(blank=True)),
                ("audit_share", models.FloatField(default=0.02)),
                ("due_hours", models.PositiveSmallIntegerField(default=24)),
                ("webhook_url", models.URLField(blank=True, max_length=500)),
                ("webhook_secret", models.CharField(blank=True, max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="CommentIndex",
            fields=[
                (
                    "comment",
                    models.OneToOneField(
                        db_column="rowid",
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="indexed",
                        serialize=False,
                        to="moderation.comment",
                    ),
                ),
                ("position", models.BigIntegerField(db_column="_rowid_")),
                ("words", models.TextField(db_column="moderation_search")),
            ],
            options={
                "db_table": "moderation_search",
                "managed": False,
            },
        ),
        migrations.CreateModel(
            name="AuditDraw",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("share", models.FloatField(help_text="The chance that it had of being drawn.")),
                ("passed", models.BooleanField(help_text="Whether it was approved with no person seeing it.")),
                ("comment", models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to="moderation.comment")),
                (
                    "example",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="classifiers.example",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("arrived", "Arrived"),
                            ("edited", "Edited"),
                            ("decided", "Decided"),
                            ("undone", "Undone"),
                            ("reopened", "Reopened"),
                            ("language", "Language corrected"),
                            ("erased", "Erased"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("approved", "Approved"), ("pending", "Pending"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                (
                    "previous_status",
                    models.CharField(
                        blank=True,
                        choices=[("approved", "Approved"), ("pending", "Pending"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("banned", "The author is banned"),
                            ("reject_word", "It holds a word on the reject list"),
                            ("edited", "It was edited after being rejected or reported"),
                            ("watched", "The author is always reviewed"),
                            ("hold_word", "It holds a word on the hold list"),
                            ("sounds_like", "It sounds like a listed word"),
                            ("unscored", "Scoring failed"),
                            ("uncovered", "No model reads its language"),
                            ("trusted", "The author is trusted"),
                            ("auto_reject", "Its score is over the auto-reject threshold"),
                            ("high_score", "Its score is over the review threshold"),
                            ("low_score", "Its score is under the review threshold"),
                            ("history", "It was imported as history"),
                            ("neural", "The neural model flagged it"),
                            ("recalled", "An annotator found it offensive"),
                            ("report", "A reader reported it"),
                            ("appeal", "The author appealed"),
                            ("approve", "A moderator approved it"),
                            ("offensive", "A moderator rejected it as offensive"),
                            ("spam", "A moderator rejected it as spam"),
                            ("off_topic", "A moderator rejected it as off topic"),
                            ("personal_data", "A moderator rejected it for personal data"),
                        ],
                        max_length=15,
                    ),
                ),
                ("detail", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=60)),
                ("score", models.FloatField(null=True)),
                ("edition", models.PositiveIntegerField(default=1)),
                ("revision", models.PositiveIntegerField(default=1)),
                (
                    "key",
                    models.CharField(
                        blank=True, help_text="The prefix of the API key that asked for it.", max_length=16
                    ),
                ),
                ("batch", models.UUIDField(help_text="Shared by what was decided, and is undone, as one.", null=True)),
                ("before", models.JSONField(help_text="The state that an undo puts back.", null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "annotation",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.annotation",
                    ),
                ),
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
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="moderation.comment"
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="moderation.site",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EarlierText",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("edition", models.PositiveIntegerField(help_text="Null if it arrived after a newer one.", null=True)),
                ("digest", models.CharField(max_length=32)),
                (
                    "status",
                    models.CharField(
                        choices=[("approved", "Approved"), ("pending", "Pending"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                (
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_texts",
                        to="moderation.comment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notes", to="moderation.comment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("report", "Report"), ("appeal", "Appeal")], max_length=10)),
                ("edition", models.PositiveIntegerField()),
                ("reporter", models.CharField(blank=True, max_length=255)),
                ("message", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="moderation.comment"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="comment",
            name="site",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="moderation.site",
            ),
        ),
        migrations.CreateModel(
            name="AuthorRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=255)),
                (
                    "standing",
                    models.CharField(
                        choices=[("trusted", "Trusted"), ("watched", "Always reviewed"), ("banned", "Banned")],
                        max_length=10,
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="author_rules", to="moderation.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prefix", models.CharField(help_text="Enough of the key to tell it from the others.", max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("scopes", models.JSONField()),
                ("requests_a_minute", models.PositiveIntegerField(default=60000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="keys", to="moderation.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("language", models.CharField(max_length=8)),
                ("received", models.BigIntegerField()),
                ("flagged", models.BigIntegerField()),
                ("pending", models.BigIntegerField()),
                ("reported", models.BigIntegerField()),
                ("judged", models.BigIntegerField(help_text="Approved, or rejected as offensive, by a person.")),
                ("overruled", models.BigIntegerField()),
                ("reviewed", models.BigIntegerField(help_text="Decided after waiting in a queue.")),
                ("review_seconds", models.BigIntegerField()),
                (
                    "site",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="moderation.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(help_text="Null once delivered or given up.", null=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                ("result", models.CharField(blank=True, max_length=200)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="moderation.decision"
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="moderation.site"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["site", "due_at", "id"],
                        name="deliveries_due",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["site", "id"], name="decisions_by_site"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["action", "id"], name="decisions_by_action"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("by__isnull", False)), fields=["by", "id"], name="decisions_by_person"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("batch__isnull", False)), fields=["batch", "id"], name="decisions_by_batch"
            ),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["queue", "site", "language", "-score", "id"], name="comments_by_risk"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["queue", "site", "language", "id"], name="comments_by_age"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["flood_key", "queue", "site", "id"], name="comments_by_copy"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["author", "queue", "site"], name="comments_by_author"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["thread", "queue", "site"], name="comments_by_thread"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at", "id"], name="comments_due"
            ),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("awaits_neural", True)), fields=["language", "id"], name="comments_for_neural"
            ),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(fields=("site", "external_id"), name="one_comment_an_id"),
        ),
        migrations.AddConstraint(
            model_name="authorrule",
            constraint=models.UniqueConstraint(fields=("site", "author"), name="one_rule_an_author"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("day", "site", "language"), name="one_tally"),
        ),
    ]
