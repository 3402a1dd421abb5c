from curator.contexts.corpus_index import open_corpus_index
from curator.jobs.context import JobContext
from induction.homonyms.ranking import DocumentSpace


def prepare_ranking(context: JobContext) -> None:
    DocumentSpace(open_corpus_index(context), context.report_progress).load_arrays()
    with context.complete_job() as result:
        result["summary"] = "Its documents can now be ranked."
