"""Downloads a query's records into the job directory. The job then continues as a corpus import."""

from django.conf import settings

from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from sensewright.formats.eutils import NCBI_URL, fetch_pubmed


def fetch_pubmed_records(context: JobContext) -> None:
    download_directory = context.job.directory / f"fetched-{context.job.attempt}"
    url = settings.EUTILS_URL or NCBI_URL
    fetch_result = fetch_pubmed(
        context.params["query"], download_directory, url, settings.NCBI_API_KEY, progress=context.report_progress
    )
    context.params |= {
        "paths": [str(download_directory)],
        "notes": [f"PubMed matched {fetch_result.matched_count:,} records.", *fetch_result.notes],
    }
    context.continue_with_step(Step.READ_CORPUS, stage="Reading the records")
