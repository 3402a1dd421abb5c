from django.conf import settings

from curator.config.data_directory import DELETION_JOURNAL_PATTERN


def resume_project_deletions() -> None:
    """Complete any project deletion that a crash or an error has interrupted."""
    for journal_path in list(settings.HOME.glob(DELETION_JOURNAL_PATTERN)):
        from curator.deletion.projects import complete_project_deletion  # slow to import, and rarely needed

        complete_project_deletion(journal_path)
