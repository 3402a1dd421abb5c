"""Adds the tables and columns of the decision log. The old columns stay until 0004 has read them."""

import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0002_rename_reviewer_assignments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingReplay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("project", models.OneToOneField("inventory.project", models.CASCADE, related_name="+")),
            ],
        ),
        migrations.AddField(
            model_name="candidate",
            name="coverage",
            field=models.CharField(
                blank=True,
                choices=[("", "None"), ("decided", "Decided"), ("superseded", "Superseded")],
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="covering_card",
            field=models.ForeignKey(null=True, on_delete=models.SET_NULL, related_name="+", to="inventory.candidate"),
        ),
        migrations.AddField(model_name="cardedit", name="is_undone", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="resolution",
            name="effective_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
            preserve_default=False,
        ),
        migrations.AddField(model_name="run", name="deleted_at", field=models.DateTimeField(null=True)),
        migrations.AddField(model_name="sample", name="is_discarded", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="sense", name="proposed_at", field=models.DateTimeField(null=True)),
        migrations.AddField(model_name="sense", name="withdrawn", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="verdict",
            name="current_kind",
            field=models.CharField(
                choices=[
                    ("new", "New sense"),
                    ("wholly", "Overlaps wholly"),
                    ("partly", "Overlaps partly"),
                    ("unclear", "Unclear"),
                    ("not-a-sense", "Not a sense"),
                ],
                default="",
                max_length=12,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="verdict",
            name="current_sense",
            field=models.ForeignKey(null=True, on_delete=models.RESTRICT, related_name="+", to="inventory.sense"),
        ),
        migrations.AlterField(model_name="resolution", name="decided_at", field=models.DateTimeField()),
        migrations.AlterField(model_name="verdict", name="given_at", field=models.DateTimeField()),
        migrations.AlterField(
            model_name="verdict",
            name="proposal",
            field=models.ForeignKey(null=True, on_delete=models.SET_NULL, related_name="+", to="inventory.candidate"),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("verdict", "Verdict"),
                            ("ruling", "Ruling"),
                            ("answer", "Answer"),
                            ("edit", "Edit"),
                            ("discard", "Discard"),
                            ("undo", "Undo"),
                        ],
                        max_length=8,
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("effective_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("outcome", models.CharField(blank=True, max_length=12)),
                ("name", models.TextField(blank=True)),
                ("previous_name", models.TextField(blank=True)),
                ("comment", models.TextField(blank=True)),
                ("seconds", models.FloatField(null=True)),
                ("is_blind", models.BooleanField(default=False)),
                ("is_carried", models.BooleanField(default=False)),
                ("author", models.ForeignKey(on_delete=models.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL)),
                (
                    "card",
                    models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="decisions", to="inventory.candidate"
                    ),
                ),
                (
                    "edit",
                    models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="decisions", to="inventory.cardedit"
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="+", to="inventory.decision"),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="decisions", to="inventory.sample"
                    ),
                ),
                (
                    "sample_check",
                    models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="decisions", to="inventory.check"
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(null=True, on_delete=models.RESTRICT, related_name="+", to="inventory.sense"),
                ),
                ("term", models.ForeignKey(on_delete=models.CASCADE, related_name="decisions", to="inventory.term")),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True, on_delete=models.CASCADE, related_name="undone_by", to="inventory.decision"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="verdict",
            name="decision",
            field=models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="+", to="inventory.decision"),
        ),
        migrations.CreateModel(
            name="ProposalBinding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("card", models.ForeignKey(on_delete=models.CASCADE, related_name="+", to="inventory.candidate")),
                (
                    "proposal",
                    models.OneToOneField(on_delete=models.CASCADE, related_name="binding", to="inventory.decision"),
                ),
                ("sense", models.ForeignKey(on_delete=models.CASCADE, related_name="+", to="inventory.sense")),
            ],
        ),
        migrations.CreateModel(
            name="BlindRating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("category", models.CharField(max_length=40)),
                ("card", models.ForeignKey(on_delete=models.CASCADE, related_name="ratings", to="inventory.candidate")),
                ("user", models.ForeignKey(on_delete=models.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("card", "user"), name="one_rating_per_reviewer")]},
        ),
    ]
