import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("size", models.PositiveBigIntegerField()),
                ("profile", models.JSONField(default=list)),
                ("common", models.JSONField(default=list)),
                ("name", models.TextField(blank=True)),
                ("name_source", models.CharField(blank=True, max_length=20)),
                ("name_support", models.PositiveIntegerField(default=0)),
                ("leftover", models.BooleanField(default=False)),
                ("twin_of", models.PositiveIntegerField(null=True)),
                ("matches", models.JSONField(default=list)),
                ("likely_new", models.BooleanField(null=True)),
                ("disputed", models.BooleanField(default=False)),
                ("merged", models.BooleanField(default=False)),
            ],
            options={"ordering": ["position"]},
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("key", models.UUIDField(unique=True)),
                ("documents", models.PositiveBigIntegerField()),
                ("tokens", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("deleted_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("is_demo", models.BooleanField(default=False)),
                ("reviewers", models.PositiveSmallIntegerField(default=1)),
                ("hide_suggestions", models.BooleanField(default=False)),
                ("guidelines", models.TextField(blank=True)),
                ("last_sense_number", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="CardEdit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("merge", "Merge"), ("split", "Split"), ("move", "Move"), ("strike", "Strike")],
                        max_length=6,
                    ),
                ),
                ("moves", models.BinaryField(default=b"")),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="inventory.candidate"
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="inventory.candidate",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="candidate",
            name="edit",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="made_cards",
                to="inventory.cardedit",
            ),
        ),
        migrations.CreateModel(
            name="Disambiguator",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(unique=True)),
                ("accuracy", models.FloatField(null=True)),
                ("terms", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("corpora", models.ManyToManyField(related_name="disambiguators", to="inventory.corpus")),
            ],
        ),
        migrations.CreateModel(
            name="Labelling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(unique=True)),
                ("occurrences", models.PositiveBigIntegerField()),
                ("unknown", models.PositiveBigIntegerField()),
                ("terms", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="labellings", to="inventory.corpus"
                    ),
                ),
                (
                    "disambiguator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labellings",
                        to="inventory.disambiguator",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PasswordReset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="password_reset",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(10, "Viewer"), (20, "Annotator"), (30, "Adjudicator"), (40, "Admin")]
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "issued_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="corpus",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="corpora", to="inventory.project"
            ),
        ),
        migrations.CreateModel(
            name="Activity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=20)),
                ("subject", models.TextField()),
                ("with_text", models.BooleanField(default=False)),
                ("notes", models.JSONField(default=list)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="activities", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("version", models.PositiveSmallIntegerField()),
                ("content", models.BinaryField()),
                ("pointers", models.BinaryField()),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="disambiguator",
            name="release",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="disambiguator", to="inventory.release"
            ),
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("settings", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="runs", to="inventory.corpus"
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "labelling",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="inventory.labelling",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("threshold", models.FloatField(default=0)),
                ("population", models.PositiveBigIntegerField()),
                ("occurrences", models.PositiveBigIntegerField()),
                ("drawn_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spot_checks",
                        to="inventory.candidate",
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="inventory.corpus"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sense",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("name", models.TextField(blank=True)),
                ("concept", models.TextField(blank=True)),
                ("variants", models.JSONField(default=list)),
                ("definition", models.TextField(blank=True)),
                ("sources", models.JSONField(default=list)),
                ("attested", models.BooleanField(default=False)),
                ("profile", models.JSONField(default=list)),
                ("suggested_name", models.TextField(blank=True)),
                ("decided_by", models.TextField(blank=True)),
                ("decided_in", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("rests_on_review", models.BooleanField(default=False)),
                ("retired", models.BooleanField(default=False)),
                ("unedited", models.JSONField(default=dict)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="inventory.sense"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Resolution",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("new", "New sense"),
                            ("wholly", "Overlaps wholly"),
                            ("partly", "Overlaps partly"),
                            ("unclear", "Unclear"),
                            ("not-a-sense", "Not a sense"),
                        ],
                        max_length=12,
                    ),
                ),
                ("decided_at", models.DateTimeField(auto_now=True)),
                ("token", models.CharField(max_length=64)),
                ("adjudicated", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                ("names_differ", models.BooleanField(default=False)),
                ("carried", models.BooleanField(default=False)),
                (
                    "candidate",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="resolution", to="inventory.candidate"
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="resolutions",
                        to="inventory.sense",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Context",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("origin", models.CharField(max_length=10)),
                ("document", models.TextField(blank=True)),
                ("section", models.TextField(blank=True)),
                ("row", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "sense",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="contexts", to="inventory.sense"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("document", models.PositiveBigIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("right", "Right"),
                            ("wrong", "Wrong"),
                            ("sense", "Sense"),
                            ("missing", "Missing"),
                            ("not-a-sense", "Not A Sense"),
                            ("unclear", "Unclear"),
                        ],
                        max_length=12,
                    ),
                ),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="inventory.sample"
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="inventory.sense"
                    ),
                ),
            ],
            options={"ordering": ["pk"]},
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("spellings", models.JSONField(default=list)),
                ("match_case", models.BooleanField()),
                ("name", models.CharField(max_length=200)),
                ("key", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="terms", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SenseChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sense_id_shown", models.CharField(max_length=12)),
                ("label", models.TextField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("edited", "Edited"),
                            ("merged", "Merged"),
                            ("retired", "Retired"),
                            ("restored", "Restored"),
                            ("removed", "Removed"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("editor", "Editor"), ("import", "Import"), ("review", "Review")], max_length=6
                    ),
                ),
                ("before", models.JSONField(default=dict)),
                ("after", models.JSONField(default=dict)),
                ("author", models.TextField()),
                ("reason", models.TextField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "reverts",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reverted_by",
                        to="inventory.sensechange",
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="changes",
                        to="inventory.sense",
                    ),
                ),
                (
                    "term",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="inventory.term"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sense",
            name="term",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="senses", to="inventory.term"
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="term",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="samples", to="inventory.term"
            ),
        ),
        migrations.CreateModel(
            name="TermRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("spellings", models.JSONField(default=list)),
                ("match_case", models.BooleanField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Not done yet"),
                            ("found", "Found"),
                            ("too-rare", "Too rare"),
                            ("absent", "Not in the corpus"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("occurrences", models.PositiveBigIntegerField(default=0)),
                ("reviewers", models.PositiveSmallIntegerField(default=1)),
                ("cards", models.PositiveIntegerField(default=0)),
                ("open_cards", models.PositiveIntegerField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="term_runs", to="inventory.run"
                    ),
                ),
                (
                    "term",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="term_runs", to="inventory.term"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "term_run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="inventory.termrun"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="cardedit",
            name="term_run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="edits", to="inventory.termrun"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="term_run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="candidates", to="inventory.termrun"
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_on", models.DateField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("new", "New sense"),
                            ("wholly", "Overlaps wholly"),
                            ("partly", "Overlaps partly"),
                            ("unclear", "Unclear"),
                            ("not-a-sense", "Not a sense"),
                        ],
                        max_length=12,
                    ),
                ),
                ("name", models.TextField(blank=True)),
                ("comment", models.TextField(blank=True)),
                ("seconds", models.FloatField(null=True)),
                ("blind", models.BooleanField(default=False)),
                ("carried", models.BooleanField(default=False)),
                ("rating", models.CharField(blank=True, max_length=40)),
                ("token", models.CharField(max_length=64)),
                ("given_at", models.DateTimeField(auto_now=True)),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="verdicts", to="inventory.candidate"
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="followers",
                        to="inventory.candidate",
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="verdicts",
                        to="inventory.sense",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vocabulary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("key", models.UUIDField(unique=True)),
                ("concepts", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="vocabularies", to="inventory.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identity",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("issuer", "subject"), name="one_user_an_identity")]
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(10, "Viewer"), (20, "Annotator"), (30, "Adjudicator"), (40, "Admin")]
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="inventory.project"
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("project", "user"), name="one_role_a_project")]},
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)), fields=("project", "name"), name="corpus_names_differ"
            ),
        ),
        migrations.AddIndex(
            model_name="activity",
            index=models.Index(fields=["project", "action", "id"], name="inventory_a_project_658478_idx"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="release_numbers_differ"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="run_numbers_differ"),
        ),
        migrations.AddIndex(
            model_name="term", index=models.Index(fields=["project", "key"], name="inventory_t_project_9490e2_idx")
        ),
        migrations.AddConstraint(
            model_name="term", constraint=models.UniqueConstraint(fields=("project", "name"), name="term_names_differ")
        ),
        migrations.AddConstraint(
            model_name="sense",
            constraint=models.UniqueConstraint(fields=("term", "number"), name="sense_numbers_differ"),
        ),
        migrations.AddConstraint(
            model_name="termrun", constraint=models.UniqueConstraint(fields=("run", "term"), name="a_term_once_a_run")
        ),
        migrations.AddConstraint(
            model_name="seat", constraint=models.UniqueConstraint(fields=("term_run", "user"), name="one_seat_a_person")
        ),
        migrations.AddIndex(
            model_name="candidate",
            index=models.Index(condition=models.Q(("disputed", True)), fields=["term_run"], name="disputed_cards"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(fields=("term_run", "position"), name="one_card_a_position"),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("candidate", "user"), name="one_verdict_a_person"),
        ),
        migrations.AddConstraint(
            model_name="vocabulary",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="vocabulary_names_differ"),
        ),
    ]
