import pytest

from sensewright.errors import UserError
from sensewright.formats.options import DamagedRecordError, ReadReport
from sensewright.records import Document
from tests.sensewright.formats.samples import (
    JATS,
    MEDLINE,
    RIS,
    build_citation,
    build_pubmed_xml,
    load_documents,
    load_texts,
)


def test_pubmed_reader_keeps_section_labels_and_strips_markup(write_file):
    abstract = (
        'Ca<sup>2+</sup> &lt; <i>x</i></AbstractText><AbstractText Label="RESULTS">So <mml:math>\n'
        " <mml:mi>y</mml:mi>\n <mml:mn>2</mml:mn>"
        "\n<mml:annotation>y^2</mml:annotation></mml:math> in\n   Ménière."
    )
    for encoding in ("utf-8", "utf-16", "iso-8859-1"):
        path = write_file("p.txt", build_pubmed_xml(build_citation(1, abstract), encoding=encoding), encoding)
        assert load_documents(path) == [Document("1", "Title. Ca2+ < x RESULTS: So y2 in Ménière.", date="2020-03")]


def test_pubmed_reader_reads_books(write_file):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>3</PMID><Book><BookTitle>Genes</BookTitle><PubDate><Year>1993</Year>"
        "</PubDate></Book><Abstract><AbstractText>All.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"
    )
    assert load_documents(write_file("b.xml", build_pubmed_xml(book))) == [Document("3", "Genes All.", date="1993")]


def test_pubmed_updates_and_deletions_apply_in_any_file_order(write_file):
    baseline = write_file(
        "pubmed26n0001.xml",
        build_pubmed_xml(*(build_citation(n, "old") for n in range(1, 5)), build_citation(5, "v2", 2)),
    )
    deletion = '<DeleteCitation><PMID Version="1">2</PMID><PMID>3</PMID><PMID>99</PMID></DeleteCitation>'
    update = write_file(
        "pubmed26n1300.xml", build_pubmed_xml(build_citation(1, "new"), build_citation(5, "v1"), deletion)
    )
    later = write_file(
        "pubmed26n1301.xml", build_pubmed_xml(build_citation(3, "back"), build_citation(6, "", title=""))
    )
    for paths in ((baseline, update, later), (later, update, baseline)):
        report = ReadReport()
        texts = load_texts(*paths, report=report)
        assert texts == {"1": "Title. new", "3": "Title. back", "4": "Title. old", "5": "Title. v2"}
        assert (report.deleted, report.replaced, report.empty) == (1, 3, 1)


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (build_citation(2, "a < b"), "the record is not well-formed"),
        (build_citation(2, "x")[:90] + "\n", "the record is not closed"),
        (build_citation("", "x"), "the record has no PMID"),
    ],
    ids=range(3),
)
def test_damaged_citation_raises_unless_skip_damaged(write_file, middle, cause):
    path = write_file(
        "p.xml",
        build_pubmed_xml(build_citation(1, "x"), middle, f"<!-- {build_citation(9, 'x')} -->", build_citation(3, "x")),
    )
    with pytest.raises(DamagedRecordError, match=f"line 4: {cause}"):
        load_texts(path)
    assert list(load_texts(path, skip_damaged=True)) == ["1", "3"]


@pytest.mark.parametrize("cut", [20, 50])
def test_truncated_xml_is_rejected(write_file, cut):
    with pytest.raises(DamagedRecordError, match="truncated"):
        load_texts(write_file("p.xml", build_pubmed_xml(build_citation(1, "x"), build_citation(2, "y"))[:-cut]))


def test_xml_reader_does_not_resolve_entities(write_file):
    external_file = write_file("other.txt", "private")
    for entity in (f'SYSTEM "{external_file.as_uri()}"', '"private"'):
        body = f"<PubmedArticleSet>{build_citation(1, '&x;')}{build_citation(2, 'ok')}</PubmedArticleSet>"
        path = write_file("p.xml", f"<!DOCTYPE PubmedArticleSet [<!ENTITY x {entity}>]>{body}")
        assert load_texts(path, skip_damaged=True) == {"2": "Title. ok"}


def test_medline_reader_joins_continuation_lines(write_file):
    assert load_documents(write_file("m.txt", MEDLINE)) == [
        Document("5", "A long title. AIMS: To see - and hear.", date="1998-12"),
        Document("6", "A book"),
    ]


def test_ris_reader_reads_records_and_detects_truncation(write_file):
    assert load_documents(write_file("r.txt", RIS)) == [
        Document("10.1/x", "A title First line second line.", date="2020-05-17"),
        Document("r:2", "Bare", date="2019"),
    ]
    with pytest.raises(DamagedRecordError, match="line 12: the record has no ER line"):
        load_texts(write_file("r.ris", RIS[:-12]))


def test_jats_reader_returns_one_paragraph_per_line_without_references(write_file):
    text = "TNF-α In short.\nMethods\nWe used PCA 12 on xs, β.\nRA MS"
    assert load_documents(write_file("a.nxml", JATS)) == [Document("PMC77", text, date="2011-08-02")]


def test_bioc_reader_omits_annotations_and_references(write_file):
    def build_passage(kind, content):
        return f'<passage><infon key="type">{kind}</infon><offset>0</offset>{content}</passage>'

    passages = (
        build_passage("title", "<text>On PCA.</text><annotation><text>PCA</text></annotation>"),
        build_passage("abstract", "<sentence><text>One.</text></sentence><sentence><text>Two.</text></sentence>"),
        build_passage("ref", "<text>Another paper.</text>"),
    )
    content = f"<collection><source/><document><id>7</id>{''.join(passages)}</document></collection>"
    assert load_documents(write_file("a.xml", content)) == [Document("7", "On PCA. One. Two.")]


def test_ris_reader_accepts_single_spaces(write_file):
    assert load_documents(write_file("copied/a.ris", RIS.replace("  - ", " - "))) == load_documents(
        write_file("a.ris", RIS)
    )


def test_nbib_from_pubmed_central_and_eric_needs_no_pmid(write_file):
    central = "PMC - PMC1\nPMID- 5\nTI  - One.\n\nPMC - PMC2\nTI  - Two.\n\nPMC - PMC3\nPMID- 6\nTI  - Three.\n"
    assert load_texts(write_file("pmc.nbib", central)) == {"5": "One.", "PMC2": "Two.", "6": "Three."}
    eric = "OWN - ERIC\nTI  - One.\nOID - EJ1\n\nOWN - ERIC\nTI  - Two.\nOID - EJ2\n"
    assert load_texts(write_file("eric.nbib", eric)) == {"EJ1": "One.", "EJ2": "Two."}


def test_jats_reader_keeps_subtitle(write_file):
    titles = "<title-group><article-title>PCA</article-title><subtitle>a trial</subtitle></title-group>"
    article = f"<article><front><article-meta>{titles}</article-meta></front></article>"
    assert load_documents(write_file("a.xml", article))[0].text == "PCA: a trial"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("% Saved today\n@article{a,\n title={One}\n}\n", "BibTeX"),
        ("%0 Journal Article\n%T One\n", "EndNote"),
        ("FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\n", "Web of Science"),
    ],
)
def test_unsupported_bibliography_format_is_rejected(write_file, content, name):
    with pytest.raises(UserError, match=name):
        load_documents(write_file("references.txt", content))
