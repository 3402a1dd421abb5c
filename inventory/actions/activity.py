from collections.abc import Sequence

from inventory.actor import Actor
from inventory.models import Activity


def record_activity(
    actor: Actor, action: str, subject: str, *, with_text: bool = False, notes: Sequence[str] = ()
) -> Activity:
    """Add an audit log entry. Example: `action` is "exported" and `subject` is "release 2 as CSV"."""
    return actor.project.activities.create(
        user=actor.user, action=action, subject=subject.replace("\0", ""), with_text=with_text, notes=list(notes)
    )
