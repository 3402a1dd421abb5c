"""PubMed XML: baseline and update files, and E-utilities replies. A document is title and abstract."""

from collections.abc import Iterator

from sensewright.formats.dates import parse_publication_date
from sensewright.formats.revisions import Revision
from sensewright.formats.source import Source
from sensewright.formats.text import prepend_title
from sensewright.formats.xml_records import Element, extract_text, iter_xml_records

# MedlineCitation is a top-level record in older files, and BookDocument in Bookshelf files.
_RECORD_TAGS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "BookDocument")
_DELETION_TAGS = ("DeleteCitation", "DeleteDocument")


def read_documents(source: Source) -> Iterator[Revision]:
    for line, record in iter_xml_records(source, _RECORD_TAGS + _DELETION_TAGS):
        if record.tag in _DELETION_TAGS:
            pmids = filter(extract_text, record.iterchildren("PMID"))
            yield from (Revision(extract_text(pmid), _parse_version(pmid), None) for pmid in pmids)
            continue
        citation = _find_child(record, "MedlineCitation", "BookDocument")
        citation = record if citation is None else citation
        pmid = _find_child(citation, "PMID")
        if pmid is None or not extract_text(pmid):
            source.report_damaged(line, "the record has no PMID")
            continue
        article = _find_child(citation, "Article")
        article = citation if article is None else article
        text = prepend_title(_extract_title(article), _extract_abstract(article, citation))
        yield Revision(
            extract_text(pmid),
            _parse_version(pmid),
            text,
            _extract_publication_date(article),
            _extract_revision_date(citation),
        )


def _find_child(parent: Element | None, *tags: str) -> Element | None:
    return None if parent is None else next(parent.iterchildren(*tags), None)


def _parse_version(pmid: Element) -> int:
    version = pmid.get("Version", "")
    return int(version) if version.isdecimal() and len(version) < 9 else 1


def _extract_title(article: Element) -> str:
    return (
        extract_text(_find_child(article, "ArticleTitle"))
        or extract_text(_find_child(article, "VernacularTitle"))
        or extract_text(_find_child(_find_child(article, "Book"), "BookTitle"))
    )


def _extract_abstract(article: Element, citation: Element) -> str:
    """Return the abstract with its section labels, as in MEDLINE text."""
    abstract = _find_child(article, "Abstract")
    if abstract is None:
        other_abstracts = citation.iterchildren("OtherAbstract")
        abstract = next((candidate for candidate in other_abstracts if candidate.get("Language", "eng") == "eng"), None)
    sections = []
    for section in () if abstract is None else abstract.iterchildren("AbstractText"):
        label, text = section.get("Label", ""), extract_text(section)
        if text:
            sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    return " ".join(sections)


def _extract_revision_date(citation: Element) -> str:
    date = _find_child(citation, "DateRevised")
    return "" if date is None else "".join([(part.text or "").zfill(2) for part in date])


def _extract_publication_date(article: Element) -> str:
    date = _find_child(article, "ContributionDate")  # a chapter may be later than its book
    if date is None:
        date = next(article.iter("PubDate"), None)
    return "" if date is None else parse_publication_date(" ".join(part.text or "" for part in date))
