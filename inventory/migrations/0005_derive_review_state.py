"""Drops the columns that the log replaces. PostgreSQL cannot alter a table in the transaction that filled it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inventory", "0004_fill_decision_log")]

    operations = [
        migrations.RemoveField("verdict", "blind"),
        migrations.RemoveField("verdict", "rating"),
        migrations.AlterField(
            "verdict", "decision", models.ForeignKey("inventory.decision", models.CASCADE, related_name="+")
        ),
    ]
