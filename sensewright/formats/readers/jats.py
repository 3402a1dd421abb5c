"""JATS full text: title, abstracts and body, a paragraph a line, without references."""

from collections.abc import Iterator

from lxml import etree

from sensewright.formats.dates import parse_publication_date
from sensewright.formats.source import Source
from sensewright.formats.text import prepend_title
from sensewright.formats.xml_records import Element, extract_text, iter_xml_records
from sensewright.records import Document

_BLOCK_TAGS = ("p", "title", "tr", "term", "list-item", "disp-formula", "caption", "fig", "table-wrap", "sec", "break")
_BLOCK_END = "\u2029"  # the paragraph separator survives whitespace normalization


def read_documents(source: Source) -> Iterator[Document]:
    for number, (line, article) in enumerate(iter_xml_records(source, ("article",)), 1):
        meta = article.find("{*}front/{*}article-meta")
        if meta is None:
            source.report_damaged(line, "the article has no front matter, so it is not JATS")
            continue
        parts = [*meta.iterfind("{*}abstract"), *article.iterchildren("{*}body", "{*}floats-group")]
        body = "\n".join(paragraph for part in parts for paragraph in _extract_paragraphs(part))
        titles = (meta.find(f"{{*}}title-group/{{*}}{tag}") for tag in ("article-title", "subtitle"))
        title = ": ".join(filter(None, map(extract_text, titles)))
        yield Document(
            _extract_id(meta) or f"{source.stem}:{number}", prepend_title(title, body), date=_extract_date(meta)
        )


def _extract_paragraphs(part: Element) -> list[str]:
    etree.strip_elements(part, "{*}ref-list", "{*}object-id", with_tail=False)
    for element in part.iter():
        tag = str(element.tag).rpartition("}")[2]
        if tag in _BLOCK_TAGS:
            element.text = _BLOCK_END + (element.text or "")
            element.tail = _BLOCK_END + (element.tail or "")
        elif tag in ("td", "th", "label"):
            element.tail = " " + (element.tail or "")
        elif tag == "xref" and _is_attached_to_word(element):
            element.text = " " + (element.text or "")  # keeps PCA and citation 12 from forming PCA12
    return [paragraph for line in extract_text(part).split(_BLOCK_END) if (paragraph := line.strip())]


def _is_attached_to_word(element: Element) -> bool:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        preceding_text = previous.tail or "".join(previous.itertext())
    elif parent.text or parent.tag != "sup":
        preceding_text = parent.text or ""
    else:
        return _is_attached_to_word(parent)
    return preceding_text[-1:].isalnum()


def _extract_id(meta: Element) -> str:
    ids = {element.get("pub-id-type"): extract_text(element) for element in meta.iterfind("{*}article-id")}
    pmc = ids.get("pmcid") or ids.get("pmc")
    return ids.get("pmid") or (pmc and f"PMC{pmc.removeprefix('PMC')}") or ids.get("doi", "")


def _extract_date(meta: Element) -> str:
    """Return the most precise publication date in `meta`."""
    dates = (
        parse_publication_date(" ".join(extract_text(date.find(f"{{*}}{part}")) for part in ("year", "month", "day")))
        for date in meta.iterfind("{*}pub-date")
        if date.get("pub-type") != "pmc-release"
    )
    return max(dates, key=len, default="")
