"""BioC XML, as used by PubTator and many annotated corpora. Annotations are not read."""

from collections.abc import Iterator
from dataclasses import replace

from sensewright.formats.source import Source
from sensewright.formats.tables.patient_columns import read_batches, read_patients
from sensewright.formats.text import normalize_field, prepend_title
from sensewright.formats.xml_records import Element, extract_text, iter_xml_records
from sensewright.records import Document


def read_documents(source: Source) -> Iterator[Document]:
    for batch in read_batches(_read_records(source), lambda record: len(record[0].text)):
        patients = read_patients([infons for _, infons in batch], source, lambda _: (), normalize_field)
        for (document, _), patient in zip(batch, patients, strict=True):
            yield replace(document, patient=patient)


def _read_records(source: Source) -> Iterator[tuple[Document, dict[str, str]]]:
    """Yield each document with its own infons, which may name its patient."""
    for number, (_, document) in enumerate(iter_xml_records(source, ("document",)), 1):
        passages = [passage for passage in document.iterchildren("passage") if _get_passage_type(passage) != "ref"]
        title = (
            _extract_passage_text(passages.pop(0))
            if passages and _get_passage_type(passages[0]) in ("title", "front")
            else ""
        )
        body = "\n".join(filter(None, map(_extract_passage_text, passages)))
        id = extract_text(document.find("id")) or f"{source.stem}:{number}"
        infons = {infon.get("key", ""): extract_text(infon) for infon in document.iterchildren("infon")}
        yield Document(id, prepend_title(title, body)), infons


def _get_passage_type(passage: Element) -> str:
    return extract_text(passage.find("infon[@key='type']")).lower()


def _extract_passage_text(passage: Element) -> str:
    """Return the text of `passage`, or its joined sentences if it has no text element."""
    return passage.findtext("text") or " ".join(
        extract_text(sentence) for sentence in passage.iterfind("sentence/text")
    )
