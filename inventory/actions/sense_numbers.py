from inventory.models import Project


def allocate_sense_number(project: Project) -> int:
    """Return the next unused sense number of `project`, which the caller has locked."""
    project.last_sense_number += 1
    project.save(update_fields=["last_sense_number"])
    return project.last_sense_number
