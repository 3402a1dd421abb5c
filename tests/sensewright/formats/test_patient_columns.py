import json
import random

import pytest

import sensewright
from sensewright.formats.options import ColumnsNeeded, PatientColumnNeeded, ReadReport
from sensewright.formats.preview import build_preview
from tests.sensewright.formats.samples import build_csv, build_parquet, build_xlsx, build_zip, load_documents

IDS = ["70001", "70001", "70002"]
NAMES = ["Quill, Ann", "Quill, Ann", "Omar Brandt"]


def build_rows(columns):
    return [
        ["note_id", *columns, "text"],
        *([f"n{n}", *row, f"Note {n}."] for n, row in enumerate(zip(*columns.values(), strict=True))),
    ]


def build_jsonl(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])


def read_patients(*paths, **options):
    return [document.patient for document in load_documents(*paths, **options)]


@pytest.fixture(params=[build_csv, build_jsonl])
def write_notes(request, write_file):
    suffix = "csv" if request.param is build_csv else "jsonl"
    return lambda columns, stem="notes": write_file(f"{stem}.{suffix}", request.param(build_rows(columns)))


@pytest.mark.parametrize(
    "header",
    [
        "patient",
        "patient_num",
        "MRN_hash",
        "PatientNumber",
        "patient_no",
        "Medical Record Number",
        "NHS Number",
        "EMPI",
        "pt_id",
        "PatientDurableKey",
        "person_source_value",
        "member_id",
        "PATIENTNUMBER",
        "Patient #",
        "epic_pat_id",
        "DeidPatientKey",
        "participant_id",
        "BENE_ID",
        "hashed_mrn",
        "PAT_MRN_ID",
        "id_paciente",
        "Hospital No.",
        "SUBJID",
        "notes.patient_id",
    ],
)
def test_patient_id_is_recognised_by_header_tokens(write_notes, header):
    assert read_patients(write_notes({header: IDS})) == IDS


@pytest.mark.parametrize("write", [build_parquet, lambda rows: build_xlsx(Notes=rows), build_csv])
def test_patient_id_is_recognised_in_every_table_format(write_file, write):
    rows = [row[1:] for row in build_rows({"patient_num": IDS})]
    assert read_patients(write_file("notes", write(rows))) == IDS


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("patient_name", NAMES),
        ("Patient", NAMES),
        ("name", NAMES),
        ("LastName", ["Quill", "Brandt", "Ito"]),
        ("DOB", ["1950-01-02", "1950-01-03", "1961-05-06"]),
        ("birth_date", ["1950-01-02", "1950-01-02", "1961-05-06"]),
        ("encounter_id", IDS),
        ("PAT_ENC_CSN_ID", IDS),
        ("mother_mrn", IDS),
        ("study_key", ["ab", "ab", "cd"]),
        ("subject", ["S1", "S1", "S2"]),
        ("Wer", IDS),
    ],
)
def test_possible_patient_column_is_asked_about(write_notes, header, values):
    path = write_notes({header: values})
    with pytest.raises(PatientColumnNeeded, match=header) as raised:
        load_documents(path)
    assert raised.value.columns == [header]
    assert values[0] not in str(raised.value)
    assert read_patients(path, columns={"patient": header}) == values
    for answer in ({"columns": {"patient": ""}}, {"non_patient_columns": [header]}, {"ask_patient_column": False}):
        assert read_patients(path, **answer) == [""] * 3
    assert read_patients(write_notes({header: values, "mrn": IDS})) == IDS


@pytest.mark.parametrize(
    "columns",
    [
        {f"mrn{'1' * 54}x": ["1", "2", "3"]},  # digits must not make the header pattern backtrack
        {"provider_id": IDS, "author_name": NAMES, "department_id": IDS, "note_type_id": IDS},
        {"patient_age": ["61", "61", "7"], "patient_class": ["I", "I", "O"], "icd10": ["E119", "E119", "I10X"]},
        {"encounter_id": ["1", "2", "3"], "visit_type": ["a", "a", "b"], "visit_date": ["2020-01-02"] * 3},
        {"subject": ["Follow up visit", "Follow up visit", "Refill"], "name": ["a.txt", "b.txt", "c.txt"]},
        {"pmid": ["1", "2", "3"], "last_name": NAMES, "nlm_id": IDS, "n_patients": IDS},
    ],
)
def test_harmless_columns_are_not_asked_about(write_notes, columns):
    assert read_patients(write_notes(columns)) == [""] * 3


def test_repeated_values_are_found_in_a_shuffled_extract(write_notes):
    values = [str(10_000 + number) for number in range(1_000)]
    with pytest.raises(PatientColumnNeeded):
        load_documents(write_notes({"case_key": values + random.Random(0).sample(values, 5)}))


def test_competing_patient_ids_are_asked_about_unless_interchangeable(write_notes):
    path = write_notes({"member_id": ["1", "2", "3"], "patient_id": IDS})
    with pytest.raises(PatientColumnNeeded) as raised:
        load_documents(path)
    assert raised.value.columns == ["patient_id", "member_id"]
    report = ReadReport()
    assert read_patients(write_notes({"mrn": ["a", "a", "b"], "patient_id": IDS}), report=report) == IDS
    assert report.format_notes() == ["Patient ids were read from 'patient_id', and not from 'mrn'."]
    assert read_patients(write_notes({"patient_id": [""] * 3, "mrn": IDS})) == IDS


def test_each_file_has_its_own_patient_header(write_notes):
    other_ids = ["80001", "80001", "80002"]
    paths = write_notes({"patient_id": IDS}, "a"), write_notes({"Wer": other_ids}, "b")
    assert read_patients(*paths, columns={"patient": "Wer"}) == IDS + other_ids
    assert read_patients(*paths, ask_patient_column=False)[:3] == IDS


def test_patient_column_that_no_file_has_is_an_error(write_notes):
    with pytest.raises(ColumnsNeeded, match="No file has the patient column 'Wre'"):
        load_documents(write_notes({"patient_id": IDS}), columns={"patient": "Wre"})


def test_induce_names_and_takes_its_patient_column_parameter(write_file):
    path = write_file("notes.csv", build_csv(build_rows({"patient_name": NAMES})))
    with pytest.raises(sensewright.UserError, match='patient_column="NAME"'):
        sensewright.induce(path, ["Note"])
    for answer in ("patient_name", ""):
        assert sum(card.size for card in sensewright.induce(path, ["Note"], patient_column=answer)) == 3


def test_archive_member_with_a_possible_patient_column_is_not_skipped(write_file):
    members = {"a.csv": build_csv(build_rows({"mrn": IDS})), "b.csv": build_csv(build_rows({"surname": NAMES}))}
    with pytest.raises(PatientColumnNeeded, match=r"b\.csv"):
        load_documents(write_file("notes.zip", build_zip(members)))


def test_json_patient_field_may_be_nested_or_differ_between_records(write_file):
    fields = [{"meta": {"patient_id": 7}}, {"patient": {"id": 7}}, {"subject": {"reference": "7"}}, {"EMPI": [7]}]
    lines = (json.dumps({"text": f"Note {number}.", **extra_fields}) for number, extra_fields in enumerate(fields))
    assert read_patients(write_file("notes.jsonl", "\n".join(lines))) == ["7"] * 4


def test_bioc_and_casi_documents_keep_their_patient(write_file):
    bioc = (
        '<collection><source/><document><id>1</id><infon key="patient_num">7</infon>'
        "<passage><text>On RA.</text></passage></document></collection>"
    )
    casi = "sf,sense,surface,start,end,section,text,mrn\nRA,room air,RA,3,4,Exam,On RA.,7\n"
    assert read_patients(write_file("a.xml", bioc), write_file("b.csv", casi)) == ["7", "7"]


def test_preview_never_preselects_a_name_or_birth_date(write_file):
    rows = build_rows({"patient_name": NAMES, "pat_birth_date": ["1950-01-02"] * 3, "Patient": NAMES})
    assert build_preview(write_file("notes.csv", build_csv(rows))).columns == {"text": "text", "id": "note_id"}
