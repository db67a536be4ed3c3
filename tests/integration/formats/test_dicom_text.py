"""The names under which DICOM series are listed."""

import pytest
from formats.dicom_samples import edit, item, save_all, slices
from harness import TOKEN


@pytest.fixture
def listed(start, tmp_path):
    """Returns the listed name of a series with each set of attributes."""

    def names(cases):
        for number, attributes in enumerate(cases):
            files = [edit(file, **{"SpecificCharacterSet": "ISO_IR 192", **attributes}) for file in slices()]
            save_all(tmp_path / f"served/{number}", files)
        server = start(tmp_path / "served", "--token", TOKEN, "--backend=cpu")
        volumes = sorted(server.get("api/volumes").json["volumes"], key=lambda volume: int(volume["id"]))
        return [volume["name"].removesuffix(" (CT)") for volume in volumes]

    return names


@pytest.mark.filterwarnings("ignore")
def test_every_character_set_is_shown_as_written(listed):
    # pydicom encodes the strings, with its own escape sequences.
    written = [(["ISO 2022 IR 13", "ISO 2022 IR 87"], "ｷｮｳﾌﾞ 胸部 1mm"), (["", "ISO 2022 IR 87"], "造影 a あ"),
               (["", "ISO 2022 IR 87", "ISO 2022 IR 159"], "鷗 頭"), ("ISO_IR 13", "ﾌｸﾌﾞ"),
               (["ISO 2022 IR 100", "ISO 2022 IR 87"], "Artère 心"),
               (["", "ISO 2022 IR 149"], "CT 복부"), (["", "ISO 2022 IR 58"], "CT 胸部"), ("GB18030", "颅脑"),
               (["ISO 2022 IR 100", "ISO 2022 IR 144"], "Tête Голова"), ("ISO_IR 126", "Θώρακας"),
               ("ISO_IR 148", "Göğüs"), ("ISO_IR 166", "สมอง")]
    cases = [dict(SpecificCharacterSet=sets, SeriesDescription=text) for sets, text in written]
    misdeclared = [("ISO_IR 100", "Schädel".encode(), "Schädel"), (None, "Cœur".encode("cp1252"), "Cœur"),
                   ("ISO_IR 13", "頭部表".encode("cp932"), "頭部表"), ("ISO_IR 192", "頭部".encode()[:-1], "頭")]
    cases += [dict(SpecificCharacterSet=sets, SeriesDescription=stored) for sets, stored, _ in misdeclared]
    assert listed(cases) == [case[-1] for case in written + misdeclared]


def test_a_name_is_hidden_however_it_is_typed(listed):
    typed = [("Trần^Hương", "TRAN HƯƠNG"), ("Οικονόμου^Ανδρέας", "ΑΝΔΡΕΑΣ"),
             ("Çalışkan^İpek", "CALISKAN ipek"),
             ("Groß^Uwe", "GROSS"), ("Schröder^Jörg", "SCHROEDER Jorg"), ("SCHROEDER", "Schro\u0308der"),
             ("D'Arcy^Jo", "DARCY d’arcy"), ("Ng^Bo", "BoNg NGBO"), ("Bjørn^Åse", "BJOERN aase"),
             ("Wałęsa", "WALESA"), ("Smith", "Ｓｍｉｔｈ smi\u00adth"), ("ﾔﾏﾀﾞ^ﾀﾛｳ=山田^太郎", "やまだ山田太郎"),
             ("김^민수", "김민수"), ("Renée", "RENEE\u0301"), ("Van der Berg", "vanderberg")]
    cases = [dict(PatientName=name, SeriesDescription=f"Chest {text} 2mm") for name, text in typed]
    cases += [dict(SeriesDescription="Chest mrn 90210/77 2mm"),
              dict(PatientBirthName="Abernathy", SeriesDescription="Chest ABERNATHY 2mm"),
              dict(OtherPatientIDsSequence=[item(PatientID="X4711")], SeriesDescription="Chest x4711 2mm")]
    assert listed(cases) == ["Chest 2mm"] * len(cases)


def test_words_that_only_resemble_a_name_stay(listed):
    kept = [("Li^T", "1", "Liver T1"), ("Anna", "7", "Scan nasal"), ("Ли", "7", "Лимфоузлы"),
            ("Sue", "7", "Sum")]
    cases = [dict(PatientName=name, PatientID=id, SeriesDescription=text) for name, id, text in kept]
    assert listed(cases) == [text for _, _, text in kept]


def test_a_placeholder_is_no_description(listed):
    cases = [dict(SeriesDescription="None"), dict(SeriesDescription="N/A", ProtocolName="Head"),
             dict(SeriesDescription="Quixley_Zebedee")]
    assert listed(cases) == ["Series 1", "Head", "Series 1"]
