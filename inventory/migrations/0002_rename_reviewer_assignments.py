from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inventory", "0001_initial")]

    operations = [
        migrations.RenameField("release", "pointers", "references"),
        migrations.RenameField("sense", "rests_on_review", "depends_on_verdicts"),
        migrations.RemoveConstraint("seat", "one_seat_a_person"),
        migrations.RenameModel("Seat", "ReviewerAssignment"),
        migrations.RenameField("reviewerassignment", "held_until", "lease_expires_at"),
        migrations.AlterField(
            "reviewerassignment",
            "term_run",
            models.ForeignKey("inventory.termrun", models.CASCADE, related_name="reviewer_assignments"),
        ),
        migrations.AlterField(
            "reviewerassignment",
            "user",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="reviewer_assignments"),
        ),
        migrations.AddConstraint(
            "reviewerassignment",
            models.UniqueConstraint(fields=["term_run", "user"], name="unique_reviewer_assignment"),
        ),
    ]
