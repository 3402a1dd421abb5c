from django.db import models

from inventory.models.senses import Sense, Term

STATUS_FIELDS = ("retired", "withdrawn", "merged_into_id")


class SenseChange(models.Model):
    """One entry in the inventory's history."""

    class Kind(models.TextChoices):
        ADDED = "added"
        EDITED = "edited"
        MERGED = "merged"
        RETIRED = "retired"
        RESTORED = "restored"
        REMOVED = "removed"  # withdrawn with the last verdict that accepted it

    class Origin(models.TextChoices):
        EDITOR = "editor"
        IMPORT = "import"
        REVIEW = "review"

    term = models.ForeignKey(Term, models.CASCADE, related_name="changes")
    sense = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="changes")
    # Of a merge or its revert: the sense that stays, whose history lists this entry too.
    target = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+", db_index=False)
    # As they were at the time. Version 1 also deleted senses.
    sense_id_shown = models.CharField(max_length=12)
    label = models.TextField()
    kind = models.CharField(max_length=8, choices=Kind)
    origin = models.CharField(max_length=6, choices=Origin)
    # The fields that changed, by name.
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)
    author = models.TextField()
    reason = models.TextField()
    reverts = models.OneToOneField("self", models.SET_NULL, null=True, related_name="reverted_by")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        # Partial, so that the entries of an import do not write to it.
        indexes = [models.Index(fields=["target"], condition=models.Q(target__isnull=False), name="merges_by_target")]

    @property
    def differences(self) -> list[tuple[str, str, str]]:
        """The name, old value and new value of each field that an edit changed, or a merge changed in `target`."""
        values = self.after.get("gained") or {"before": self.before, "after": self.after}
        return [
            (field.replace("_", " "), _format_value(old), _format_value(values["after"][field]))
            for field, old in values["before"].items()
            if field not in STATUS_FIELDS
        ]


def _format_value(value: object) -> str:
    return "; ".join(value) if isinstance(value, list) else str(value)
