from typing import Any
from uuid import NAMESPACE_URL, uuid4, uuid5

from django.db import migrations, models


def fill_new_columns(apps: Any, schema_editor: Any) -> None:
    projects, senses, changes = (
        apps.get_model("inventory", name).objects for name in ("Project", "Sense", "SenseChange")
    )
    # Deterministic, so that restoring an older backup gives the keys that upgrading its site gave.
    for project_id, created_at in list(projects.values_list("pk", "created_at")):
        projects.filter(pk=project_id).update(key=uuid5(NAMESPACE_URL, f"{project_id}:{created_at.isoformat()}"))
    # Version 1 did not record whether an edit or an import confirmed a sense. Assuming an import never loses one.
    senses.filter(proposed_at__isnull=False, depends_on_verdicts=False).update(is_imported=True)
    for merge in changes.filter(kind="merged"):
        target_id = senses.filter(pk=merge.after.get("merged_into_id")).values_list("pk", flat=True).first()
        changes.filter(models.Q(pk=merge.pk) | models.Q(reverts=merge.pk)).update(target=target_id)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0005_derive_review_state")]

    operations = [
        migrations.AddField("project", "key", models.UUIDField(default=uuid4)),
        migrations.AddField("sense", "other_concepts", models.JSONField(default=list)),
        migrations.AddField("sense", "is_imported", models.BooleanField(default=False)),
        migrations.AddField(
            "sensechange",
            "target",
            models.ForeignKey("inventory.sense", models.SET_NULL, null=True, related_name="+", db_index=False),
        ),
        migrations.AddIndex(
            "sensechange",
            models.Index(fields=["target"], condition=models.Q(target__isnull=False), name="merges_by_target"),
        ),
        migrations.RunPython(fill_new_columns, migrations.RunPython.noop),
    ]
