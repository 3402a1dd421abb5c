"""Small model-written sample files, and helpers that build and read them."""

import csv
import io
import tarfile
import zipfile

import pyarrow
import xlsxwriter
from hypothesis import HealthCheck, settings
from pyarrow import parquet

from sensewright.formats.corpus import read_corpus
from sensewright.formats.export import EXPORT_FORMATS
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions

seeded_settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)

JSONL = '{"id": "a", "text": "Started PCA."}\n{"id": "b", "text": "RA sat 98%."}\n'
NOTES = [
    ["ROW_ID", "SUBJECT_ID", "CHARTDATE", "CATEGORY", "TEXT"],
    ["1", "007", "2151-08-04", "Nursing", 'Chest pain; PCA, said "fine".\nAt 37.5 °C | stable'],
    ["2", "12", "2118-06-14", "Radiology", "Café au lait spots"],
]
ARFF = """@RELATION C0000001_C0000002

@ATTRIBUTE PMID integer
@ATTRIBUTE citation string
@ATTRIBUTE class {M1, M2}

@DATA
11,"Hens lay.An <e>egg</e> a day (P &lt; 0.05) in 5 mg\\ml",M2
12,"Frog <e>eggs</e> divide.",M1
"""
CASI = """AB|abortion|AB.|9|11||A missed AB. Then another AB.
AB|UNSURED SENSE|AB|0|1|PLAN|AB noted
AB|blood group|AB|15|16|LABS|"Rare," I said AB | positive
AB|blood group|AB|6|7|LABS|"Type AB in the café
AB|MISTAKE:abduction|AB|0|1||AB of hip
AB|abortion|AB|0|1||AB at 6 weeks"
"""
MEDLINE = """
PMID- 5
DP  - 1998 Dec-1999 Jan
TI  - A long
      title.
AB  - AIMS: To see
      - and hear.
AU  - Doe J

PMID- 6
BTI - A book
"""
RIS = """Provider: a database

1.
TY  - JOUR
T1  - A title
N2  - First line
second line.
PY  - 2020
DA  - 2020/05/17/
DO  - 10.1/x
ER  -
TY  - JOUR
TI  - Bare
PY  - 2019///
DA  - 2024/01/01
ER  -
"""
JATS = """<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd">
<article xmlns:m="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<article-id pub-id-type="pmc">77</article-id>
<title-group><article-title>TNF-&alpha;</article-title></title-group>
<pub-date><day>2</day><month>8</month><year>2011</year></pub-date><abstract><p>In short.</p></abstract>
</article-meta></front><body><sec><title>Methods</title><p>We used
  PCA<sup><xref ref-type="bibr">12</xref></sup> on <italic>x</italic>s,
  <alternatives><tex-math>\\beta</tex-math><m:math>
  <m:mi>β</m:mi> </m:math></alternatives>.</p><table><tr><td>RA</td><td>MS</td></tr></table></sec></body>
<back><ref-list><ref>Cited</ref></ref-list></back></article>"""
MESH = """<?xml version="1.0"?><DescriptorRecordSet><DescriptorRecord DescriptorClass = "1">
<DescriptorUI>D000009</DescriptorUI><DescriptorName><String>Moles</String></DescriptorName>
<SeeRelatedList><DescriptorUI>D1</DescriptorUI></SeeRelatedList>
<ConceptList><Concept PreferredConceptYN="Y"><ConceptUMLSUI>C0000009</ConceptUMLSUI><ScopeNote>They dig.
</ScopeNote><TermList><Term><String>Moles</String></Term><Term><String>Talpidae</String></Term></TermList>
</Concept></ConceptList></DescriptorRecord></DescriptorRecordSet>"""
MRCONSO = """C0000001|ENG|S|L2|PF|S2|Y|A2||||MSH|ET|D1|"Nevi"|0|N||
C0000001|FRE|P|L3|PF|S3|Y|A3||||MSHFRE|MH|D1|Naevus|3|N||
C0000001|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Nevus|0|N||
C0000001|ENG|S|L4|PF|S4|Y|A4||||ICD|AB|D1|Nev NOS|0|Y||
"""


def build_citation(pmid, abstract, version=1, title="Title."):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article><Journal>'
        "<JournalIssue><PubDate><Year>2020</Year><Month>Mar</Month></PubDate></JournalIssue></Journal>"
        f"<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
    )


def build_pubmed_xml(*records, encoding="utf-8"):
    body = "".join(records)
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<PubmedArticleSet>\n{body}</PubmedArticleSet>\n'


def build_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def build_xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def build_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.table({name: values for name, *values in zip(*rows, strict=True)}), file)
    return file.getvalue()


def build_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def build_tar(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return file.getvalue()


def load_documents(*paths, report=None, **options):
    return list(read_corpus(paths, ReadOptions(**options), report))


def load_texts(*paths, **options):
    return {document.id: document.text for document in load_documents(*paths, **options)}


def load_senses(*paths, report=None, **options):
    inventory = read_inventory(paths, ReadOptions(**options), report)
    return [(entry.term.name, sense.label) for entry in inventory.terms for sense in entry.senses]


def export_inventory(format_key, inventory, output_directory):
    """Return the path of the exported file and the writer's notes."""
    path = output_directory / f"export{EXPORT_FORMATS[format_key].suffix}"
    with path.open("wb") as file:
        return path, EXPORT_FORMATS[format_key].write_inventory(inventory, file)
