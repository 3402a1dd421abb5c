from curator.jobs.context import JobContext
from curator.releases.services import build_release_draft, publish_release, start_training


def create_release(context: JobContext) -> None:
    context.report_progress("Gathering senses and contexts", 0, 0)
    draft = build_release_draft(context.actor)
    with context.complete_job() as result:
        release = publish_release(context.actor, draft, context.params["note"])
        start_training(context.actor, release)
        result |= {"summary": f"Made release {release.number}.", "release": release.number}
