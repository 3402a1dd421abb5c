import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("curator", "0002_deleted_documents"), ("inventory", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="RetainedContext",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("context_id", models.PositiveBigIntegerField()),
                ("sense_id", models.PositiveBigIntegerField()),
                ("origin", models.CharField(max_length=10)),
                ("document", models.TextField(blank=True)),
                ("section", models.TextField(blank=True)),
                ("row", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="inventory.project"
                    ),
                ),
            ],
        )
    ]
