import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lrs
import lrs.datasets

CLEAN = "id,âge,weight,ill\n007,34,61.5,no\n7,51,82.25,sí\n12,47,-70.1,no\n"
HEADER, BODY = CLEAN.split("\n", 1)
RIGHT = pd.DataFrame(
    {
        "id": ["007", "7", "12"],
        "âge": [34, 51, 47],
        "weight": [61.5, 82.25, -70.1],
        "ill": ["no", "sí", "no"],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("61.5", '"61,5"')
    .replace("82.25", '"82,25"')
    .replace("-70.1", '"-70,1"'),
    "bars": CLEAN.replace(",", "|"),
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "separated by spaces": CLEAN.replace(",", " "),
    "aligned by spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas in quotes": GERMAN.replace(";", " ")
    .replace("61,5", '"61,5"')
    .replace("82,25", '"82,25"')
    .replace("-70,1", '"-70,1"'),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    "spaces around quotes": CLEAN.replace(",no", ', "no" '),
    "decomposed accents": CLEAN.replace("â", "a\u0302").replace("í", "i\u0301"),
    "empty rows": "\n" + CLEAN.replace("\n7,", "\n\n,,,\n7,") + "\n",
    "a row of spaces": CLEAN + "  \n",
    "title": "Patients\n\n" + CLEAN,
    "padded title": "Patients,,,\n,,,\n" + CLEAN,
    "titles with commas": "Ward 3, 2024\nMay 2, 2024\n" + GERMAN,
    "title that splits": "Ward 3, May, 2024\n\n" + CLEAN,
    "title of two lines": '"Patients\nof 2024"\n' + CLEAN,
    "comment": "# made by a, b, c\n" + CLEAN,
    "group names": "who,,what,\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": HEADER + ",\n" + BODY,
    "trailing separators in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(True)),
}


@pytest.mark.parametrize("name", SAME)
def test_untidy_files_read_as_the_clean_one(read, name):
    pd.testing.assert_frame_equal(read(SAME[name]).frame, RIGHT)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "no rows"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n,\n\n", {}, "no rows"),
        ("a,a,d\n1,2,x\n", {}, "2 columns have the duplicate name 'a'"),
        ("a,b,d\n1,5,2,5,x\n3,5,4,5,y\n", {}, "line 2 has 5 cell"),
        ('a,b\nu,x\nv,"y', {}, "line 3 has a quote"),
        ('a,b\nu,x\nv,"y\n', {}, "line 3 has a quote"),
        ('a b\nu x\nv "y\n', {}, "line 3 has a quote"),
        (CLEAN, {"skip": "two"}, "`skip` takes lines"),
        ('a,b\n1,"x\n2,y\n3,z\n', {}, "line 2 has a quote"),
        ('a,b\n1,x\n2,"y\n3,"z"\n4,x\n', {}, "line 3 has a quote"),
        ('a,b\n1,"x\ny"\n2,y,z\n', {}, "line 4 has 3 cell"),
        ("a,b\n1,x\n".encode("utf-16-le"), {}, "`encoding`"),
        (CLEAN, {"decision": "ILL"}, "did you mean 'ill'"),
        (CLEAN, {"ignore": "wieght"}, "did you mean 'weight'"),
        (CLEAN, {"categories": "zzz"}, "choose from 'id', 'âge'"),
        (CLEAN, {"decision": "ill", "ignore": "ill"}, "out of `ignore`"),
        (CLEAN, {"header": 9}, "no column names"),
        (CLEAN, {"header": -1}, "no column names"),
        (CLEAN, {"decimal": ";"}, "`decimal`"),
        (CLEAN, {"encoding": "klingon"}, "unknown `encoding`"),
        (CLEAN, {"sheet": "x"}, "no workbook"),
    ],
)
def test_broken_input_names_its_cause(read, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, **options)


def test_notes_and_lines_account_for_every_line(read):
    found = read("Ward 3\n\na,b\n1,x\n\na,b\n2,y\n3,z\n", skip=[6, 8])
    assert found.lines.tolist() == [4, 7]
    assert found.notes == (
        "Skipped line 1, above the header: 'Ward 3'.",
        "Skipped on request: line 6, 8.",
        "Skipped as empty: line 5.",
    )


@pytest.mark.parametrize("text", [BODY, "a,x,no\nb,x,no\na,y,yes\n", "n/a,2,a\n1,3,b\n2,4,c\n"])
def test_a_first_row_of_data_is_not_taken_for_the_header(read, text):
    with pytest.raises(ValueError, match="line 1 looks like data"):
        read(text)
    assert read(text, header=0).frame.shape[0] == 3
    assert read(text, header=1).frame.shape[0] == 2


PETS = "kind,coat,calm\n" + "cat,short,yes\ndog,long,no\ncat,long,yes\ndog,short,no\n"


@pytest.mark.parametrize(
    "title",
    ["Pets,spring,draft\n", "Survey of pets, May, by Ann\n\n", "# a, b, c\n"],
)
def test_a_title_as_wide_as_a_table_of_words_is_not_the_header(read, title):
    with pytest.raises(ValueError, match="line 1 may be a title.*`header`"):
        read(title + PETS)
    found = read(title + PETS, header=title.count("\n") + 1)
    pd.testing.assert_frame_equal(found.frame, read(PETS).frame)


@pytest.mark.parametrize(
    "rows",
    [
        "Ann,Oslo,yes\nBob,Rome,no\nCy,Bern,maybe\nDi,Graz,never\n",  # nothing repeats
        "eel,none,yes\n" + "cat,short,yes\ndog,long,no\n" * 30,  # rare, but of a usual class
        "1,2.5,odd\n" + "2,3.5,yes\n4,1.5,no\n" * 30,  # the only one of its class
        "Ann,x1,manager\n" + "".join(f"P{i},y{i},{'ab'[i % 2]}\n" for i in range(30)),
        "\ncat,short,yes\ndog,long,no\ncat,long,yes\n",
    ],
)
def test_an_unusual_first_row_is_a_row(read, rows):
    assert len(read("a,b,d\n" + rows).frame) == len(rows.split())


@pytest.mark.parametrize("names", ["0,1,2,d", "2019,2020,2021,d", "a,b,7,d"])
def test_numbers_can_be_names(read, names):
    assert list(read(f"{names}\n5,6,8,x\n4,3,9,y\n").frame) == names.split(",")


def test_rows_that_only_resemble_a_total_stay(read):
    assert len(read("loss,n,d\ntotal,1,0\npart,2,1\ntotal,3,1\n").frame) == 3
    assert len(read("film,n,d\nUp,1,good\nTotal Recall,2,bad\n").frame) == 2
    assert len(read("film,year,n,d\nUp,2009,8,1\nMean Girls,2004,7,1\n").frame) == 2
    assert len(read("film,year,d\nUp,2009,1\nTotal Recall,1990,1\n").frame) == 2
    assert len(read("mark,n,d\ngood,1,x\naverage,2,y\n").frame) == 2
    assert len(read("x,y,d\n1,2,a\n3,4,b\n4,6,\n").frame) == 3  # sums are not checked
    assert len(read("firm,n,d\nShell,1,0\nTotal,2,1\n", categories="firm").frame) == 2


def test_a_nameless_column_with_content_is_not_the_decision(read):
    text = "a,d,\n1,x,\n2,y,check\n"
    with pytest.raises(ValueError, match="holds 'check'.*'column_3' in `ignore`"):
        read(text)
    assert read(text, ignore="column_3").decision == "d"


def test_separators_inside_cells_do_not_mislead(read):
    assert read("a,d\nx;y;z,1\nu;v;w,2\n").frame["a"].tolist() == ["x;y;z", "u;v;w"]
    assert read('a;d\n1;"x, y\nz, u\nv, w"\n').frame["d"].tolist() == ["x, y\nz, u\nv, w"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("weight, kg;d\n1,5;x\n2,5;y\n", ["weight, kg", "d"]),
        ("last,first\td\na,b\tx\nc,e\ty\n", ["last,first", "d"]),
    ],
)
def test_commas_in_every_line_may_belong_to_the_cells(read, text, names):
    found = read(text)
    assert list(found.frame) == names
    assert "may be the separator" in found.notes[0]


def test_a_true_tie_between_separators_is_refused_and_can_be_settled(read):
    text = "id,from;to,d\n1,a;b,x\n2,c;e,y\n"
    with pytest.raises(ValueError, match="';' may be the separator, or ','"):
        read(text)
    with pytest.raises(ValueError, match="may be the separator"):
        read(text.replace(";", "|"))
    found = read("sep=,\n" + text)
    assert (list(found.frame), found.notes) == (["id", "from;to", "d"], ())
    assert read(GERMAN).notes == ()


def test_read_table_drops_row_labels_and_ignored_columns(tmp_path):
    path = tmp_path / "table.csv"
    RIGHT.assign(count=[2, 1, 4]).to_csv(path)
    with pytest.warns(UserWarning, match="Took the unnamed first column"):
        table = lrs.read_table(path, weights="count", ignore="id")
    assert (table.attributes, table.decision) == (("âge", "weight"), "ill")
    assert table.weights.tolist() == [2, 1, 4]
    assert lrs.read_table(path, "id", categories="column_1").attributes[0] == "column_1"


def test_a_table_needs_two_columns_though_a_frame_does_not(read, tmp_path):
    assert read("blood pressure\n120\n130\n").frame.to_dict("list") == {
        "blood pressure": [120, 130]
    }
    with pytest.raises(ValueError, match="an attribute and a decision"):
        lrs.read_table(tmp_path / "table.csv")


def test_rows_that_equal_the_header_stay_where_they_can_be_data(read):
    codes = np.random.default_rng(0).integers(0, 3, (1000, 3))
    found = read(pd.DataFrame(codes).to_csv(index=False))
    assert np.array_equal(found.frame, codes)
    assert found.notes == ("Took '0', '1', '2' as names; if they are a row, set `header` to 0.",)
    letters = np.array(list("abc"))[codes]
    text = pd.DataFrame(letters, columns=list("abc")).to_csv(index=False)
    assert np.array_equal(read(text, header=1).frame, letters)


@pytest.mark.parametrize("name", ["t.txt", "t.csv", "t.dat"])
def test_numbers_separated_by_spaces_need_no_header(read, name):
    frame = read(" 5  1.5 1\n10 -2.5 0\n", name).frame
    assert frame.to_dict("list") == {
        "column_1": [5, 10],
        "column_2": [1.5, -2.5],
        "column_3": [1, 0],
    }


def test_nor_do_words_that_recur(read):
    assert read("sunny hot no\nsunny mild yes\nrain hot no\n", "t.txt").frame.shape == (3, 3)


@pytest.mark.parametrize("name", [n for n, d in lrs.datasets.REGISTRY.items() if d.bundled])
def test_the_bundled_tables_raise_no_alarm(read, name):
    frame = lrs.datasets.read_frame(name)
    for part in (frame[:10], frame.sample(150, random_state=0)):
        found = read(part.to_csv(index=False)).frame
        pd.testing.assert_frame_equal(found, part.reset_index(drop=True), check_exact=True)


WORDS = st.text('xyé,;"\n\t |', max_size=5).map(lambda middle: f"a{middle}b")
ROWS = st.lists(
    st.tuples(st.integers(-(10**17), 10**17), st.floats(-1e12, 1e12), WORDS), min_size=1
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_whatever_csv_writes_comes_back(read, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("i", "f", "w"), *rows])
    frame = read(text.getvalue(), decimal=".").frame
    assert list(frame.itertuples(index=False, name=None)) == rows


def test_questions_are_names_even_above_a_rare_answer(read):
    answers = "Ann,sometimes\nBo,yes\nCy,no\nDi,no\nEd,yes\nFay,no\n"
    assert len(read("What is your name,Do you smoke\n" + answers).frame) == 6


def test_every_column_read_can_be_edited(read):
    frame = read("a,b,c,d\n1,1.5,2.50,x\n2,2.25,,y\n").frame
    frame.loc[0] = [9, 9.5, 9.5, "z"]
    assert frame.loc[0].tolist() == [9, 9.5, 9.5, "z"]


def test_rare_words_beside_a_number_are_no_header(read):
    with pytest.raises(ValueError, match="line 1 looks like data"):
        read("Oslo,baker,34\n" + "Rome,smith,51\nBern,cook,47\n" * 3)


def test_a_total_is_found_beside_an_ignored_column(read):
    with pytest.raises(ValueError, match="line 4 looks like a total"):
        read("id,soil,depth\n1,clay,3\n2,sand,4\n,Total,7\n", ignore="id")
