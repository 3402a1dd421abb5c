from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from inventory.models import Term


class CuratorConfig(AppConfig):
    name = "curator"

    def ready(self) -> None:
        from curator.operations.backup.removal_log import record_role_reduction
        from inventory.actions.members import role_reduced
        from inventory.signals import coverage_outdated

        role_reduced.connect(record_role_reduction)
        coverage_outdated.connect(_update_coverage)


def _update_coverage(term: "Term", **_: object) -> None:
    from curator.contexts.card_coverage import update_coverage  # most commands never need the index code

    update_coverage(term)
