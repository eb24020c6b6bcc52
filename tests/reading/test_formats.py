import datetime
import decimal
import gzip
import io
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
import xlwt

from lrs.reading import read_frame
from lrs.reading.source import LIMITS

FRAME = pd.DataFrame(
    {"id": ["007", "7"], "n": [1, 2], "x": [1.234, None], "ok": [True, False], "d": ["é", "None"]}
)
ARFF = """% a comment
@RELATION r
@attribute\t'a b'\t{'x, y', "é"} % two values
@attribute n INTEGER [0, 9]
@attribute day date "yyyy-MM-dd"
@attribute s string
@attribute d {0,1}
@data
'x, y', 1.5, 2024-01-31, 'it\\'s', 1
% another
é,?,?,w,0
"""


def workbook(merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["t.csv", "t.CSV.GZ", "t.tsv.gz", "t.XLSX", "t.ods", "t.parquet"])
def test_every_format_gives_the_same_frame(tmp_path, name):
    path = tmp_path / name
    if "XLSX" in name:
        FRAME.to_excel(tmp_path / "t.xlsx", index=False)
        (tmp_path / "t.xlsx").rename(path)
    elif "ods" in name:
        FRAME.to_excel(path, index=False)
    elif "parquet" in name:
        FRAME.to_parquet(path)
    else:
        FRAME.to_csv(path, index=False, sep="\t" if "tsv" in name else ",")
    options = {"decimal": "."} if "tsv" in name else {}
    pd.testing.assert_frame_equal(read_frame(path, **options).frame, FRAME)


@pytest.mark.parametrize(
    "text", ["1,2.5,a\n3,?,b\n\n", "1, 2.5, a,\n3, ?, b,\n", " 1  2.5\ta\n 3  ?\tb \n"]
)
def test_uci_data_has_no_header(read, text):
    frame = read(text, "t.data").frame
    assert list(frame) == ["column_1", "column_2", "column_3"]
    assert frame.fillna(0).to_numpy().tolist() == [[1, 2.5, "a"], [3, 0, "b"]]


def test_uci_data_with_names_keeps_them(read):
    assert list(read("x,y,d\n1,2,a\n3,4,b\n", "t.data").frame) == ["x", "y", "d"]


def test_arff(read):
    found = read(ARFF, "t.arff")
    assert found.frame.iloc[0].tolist() == ["x, y", 1.5, "2024-01-31", "it's", 1]
    assert found.frame.iloc[1].isna().tolist() == [False, True, True, False, False]
    assert found.frame["d"].dtype == "category"
    assert found.lines.tolist() == [9, 11]


def test_sparse_arff(read):
    text = "@relation r\n@attribute n real\n@attribute d {p,q}\n@data\n{0 3,1 q}\n{}\n"
    assert read(text, "t.arff").frame.to_numpy().tolist() == [[3, "q"], [0, "p"]]


@pytest.mark.parametrize("row", ["é,1", "z,1,?,w,0", "é,1,?,w,0,0", "é,5%", "é,1,?,'w,0", "{9 1}"])
def test_a_bad_arff_row_is_named(read, row):
    with pytest.raises(ValueError, match="line 12 is not valid ARFF"):
        read(ARFF + row, "t.arff")
    assert len(read(ARFF + row, "t.arff", skip=12).frame) == 2


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        ("numeric", ["01", "02", "10", "1"], [1, 2, 10, 1]),
        ("numeric", ["1.10", "1.1", "1.234"], [1.1, 1.1, 1.234]),
        ("string", ["'1,234'", "2", "Yes", "yes"], ["1,234", "2", "Yes", "yes"]),
        ("string", ["'5\\% a\\nb'"], ["5% a\nb"]),
        ("{1,2,NA}", ["1", "2", "NA"], ["1", "2", "NA"]),
        ("{A,a}", ["A", "a%note"], ["A", "a"]),
        ("real", ["1%note", "2.5,"], [1, 2.5]),
    ],
)
def test_arff_types_are_believed(read, kind, cells, values):
    text = f"@relation r\n@attribute c{{p,q}}\n@attribute x {kind}\n@data\n"
    for separator in (",", "\t", " , "):
        found = read(text + "".join(f"p{separator}{cell}\n" for cell in cells), "t.arff")
        assert (found.frame["x"].tolist(), found.notes) == (values, ())


def test_keel_names_its_decision(read):
    text = """@relation r
@attribute d {yes, no}
@attribute x real[0.0,2.5]
@attribute n integer [1, 9]
@inputs x, n
@outputs d
@data
yes, 2.5, <null>
no, 0.0, 9
"""
    found = read(text, "t.dat")
    assert found.decision == "d"
    assert found.frame.fillna({"n": 0}).to_numpy().tolist() == [["yes", 2.5, 0], ["no", 0, 9]]


def matlab(**variables):
    scipy.io.savemat(file := io.BytesIO(), variables)
    return file.getvalue()


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csc_array])
def test_a_matlab_matrix(read, form):
    matrix = form(np.array([[0.1, np.nan, 1], [0.2, 5, 2]]))
    frame = read(matlab(data=matrix, about="text", n=2), "t.mat").frame
    assert frame.fillna(0).to_numpy().tolist() == [[0.1, 0, 1], [0.2, 5, 2]]
    assert frame["column_3"].dtype == np.int64


def test_several_matlab_matrices(read):
    both = matlab(X=[[1, 2], [3, 4]], Y=[[7], [8]])
    with pytest.raises(ValueError, match="'X', 'Y'.*`sheet`"):
        read(both, "t.mat")
    assert read(both, "t.mat", sheet="X").frame.shape == (2, 2)
    assert read(both, "t.mat", sheet="X,Y").frame.to_numpy().tolist() == [[1, 2, 7], [3, 4, 8]]


def test_a_folder_of_parquet_files(tmp_path):
    FRAME.assign(year=[2020, 2021]).to_parquet(tmp_path / "t", partition_cols=["year"])
    (tmp_path / "t" / "_SUCCESS").touch()
    found = read_frame(tmp_path / "t")
    pd.testing.assert_frame_equal(found.frame.drop(columns="year"), FRAME)
    assert (found.decision, found.frame["year"].tolist()) == ("d", [2020, 2021])


def test_parquet_text_and_order_are_believed(read):
    size = pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True)
    frame = pd.DataFrame({"n": ["1", "2", "3"], "w": ["Yes", "yes ", "?"], "size": size})
    pd.testing.assert_frame_equal(read(frame.to_parquet(), "t.parquet").frame, frame)


def test_missing_applies_to_stored_categories(read):
    content = pd.DataFrame({"a": pd.Categorical(["x", "*"])}).to_parquet()
    column = read(content, "t.parquet", missing="*").frame["a"]
    assert (column.dtype, column.isna().tolist()) == ("category", [False, True])


def test_xls(read):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for row, cells in enumerate([["a", "x", "d"], [1, 1.5, "u"], [2, 2.25, "v"]], 1):
        for column, cell in enumerate(cells, 1):
            sheet.write(row, column, cell)
    book.save(file := io.BytesIO())
    found = read(file.getvalue(), "t.xls")
    assert found.frame.to_dict("list") == {"a": [1, 2], "x": [1.5, 2.25], "d": ["u", "v"]}
    assert found.lines.tolist() == [3, 4]


def written(edit):
    """A small workbook from XlsxWriter, after an edit of its sheet."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["a", "d", "b"], [1, "x", 2], [0, "y", 0]]):
            sheet.write_row(row, 0, cells)
        edit(sheet)
    return file.getvalue()


def test_formulas_that_store_zero_for_want_of_a_value(read):
    with pytest.raises(ValueError, match=r"C2 holds a formula .*=A2\*2"):
        read(written(lambda sheet: sheet.write_column("C2", ["=A2*2", "=A3*2"])), "t.xlsx")

    def computed(sheet):
        sheet.write_formula("C2", "=A2*2", None, 2)
        sheet.write_formula("C3", "=A3*2", None, 0)

    assert read(written(computed), "t.xlsx").frame["b"].tolist() == [2, 0]
    total = written(lambda sheet: sheet.write_row("A4", ["=SUM(A2:A3)"]))
    assert len(read(total, "t.xlsx", skip=4).frame) == 2


def test_a_hidden_column_is_not_the_default_decision(read):
    content = written(lambda sheet: sheet.set_column("C:XFD", options={"hidden": True}))
    found = read(content, "t.xlsx")
    assert (found.decision, found.notes) == ("d", ("Read the hidden column 'b' too.",))
    assert read(content, "t.xlsx", decision="b").decision == "b"


def test_a_stray_cell_far_out_does_not_widen_the_table(read, monkeypatch):
    monkeypatch.setitem(LIMITS, "cells", 12)
    assert read(written(lambda sheet: sheet.write("XFD3", " ")), "t.xlsx").frame.shape == (2, 3)
    remark = written(lambda sheet: sheet.write("XFD3", "check"))
    assert read(remark, "t.xlsx", ignore="column_16384").decision == "b"


def test_strict_open_xml_is_named(read):
    ordinary, strict = ZipFile(io.BytesIO(written(id))), io.BytesIO()
    with ZipFile(strict, "w") as archive:
        for name in ordinary.namelist():
            xml = ordinary.read(name).decode()
            for part in ("spreadsheetml/", "officeDocument/"):
                xml = xml.replace(
                    f"schemas.openxmlformats.org/{part}2006/", f"purl.oclc.org/ooxml/{part}"
                )
            archive.writestr(name, xml)
    with pytest.raises(ValueError, match="Strict Open XML"):
        read(strict.getvalue(), "t.xlsx")


def test_a_workbooks_text_with_leading_zeros_stays_text(read):
    assert read(workbook(S=[["zip", "d"], ["01234", "x"]]), "t.xlsx").frame["zip"][0] == "01234"


@pytest.mark.parametrize("name", ["t.RData", "t.bin"])
def test_a_binary_file_is_not_sent_to_encoding(read, name):
    with pytest.raises(ValueError, match="save the table as") as error:
        read(gzip.compress(b"RDX3\nX\n"), name)
    assert "encoding" not in str(error.value)


def test_text_is_decoded_across_blocks(read):
    text = "a,d\r\n" + "é,ü\r\n" * 300_000
    assert read(text).frame.value_counts().to_dict() == {("é", "ü"): 300_000}
    with pytest.raises(ValueError, match="line 300002 is not UTF-8"):
        read(text.encode() + b"\xe9,x\n")


def test_a_csv_needs_no_other_formats_library(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,d\n1,x\n")
    code = "import sys, lrs.reading as r; r.read_frame(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert not {"openpyxl", "python_calamine", "scipy", "pyarrow.dataset", "numba"} & set(loaded)


def test_parquet_keeps_types_and_its_index_is_not_the_decision(read):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-01-31", None]),
            "big": pd.array([2**53 + 1, None], "Int64"),
            "cost": [decimal.Decimal("1.250"), decimal.Decimal("2.500")],
            "tags": [["a"], []],
            "d": pd.Categorical(["Aa", "AA"]),
        },
        index=pd.Index(["p", "q"], name="who"),
    )
    with pytest.raises(ValueError, match="'tags' holds lists"):
        read(frame.to_parquet(), "t.parquet")
    found = read(frame.to_parquet(), "t.parquet", ignore="tags")
    assert found.decision == "d"
    first = found.frame.drop(columns="tags").iloc[0].tolist()
    assert first == ["p", pd.Timestamp("2024-01-31"), 2**53 + 1, 1.25, "Aa"]
    assert list(read(FRAME.set_axis([5, 3]).to_parquet(), "t.parquet").frame) == list(FRAME)


def test_sheets(read):
    table = [["a", "d"], [1, "x"]]
    assert read(workbook(About=[["Hello"]], Data=table), "t.xlsx").notes == (
        "Read the sheet 'Data'.",
    )
    both = workbook(Old=table, New=[*table, [2, "y"]])
    with pytest.raises(ValueError, match="`sheet` to one of .'Old', 'New'."):
        read(both, "t.xlsx")
    with pytest.raises(ValueError, match="did you mean 'New'"):
        read(both, "t.xlsx", sheet="new")
    assert len(read(both, "t.xlsx", sheet="New").frame) == 2


def test_merged_cells_and_titles(read):
    rows = [["Title"], [], ["g", "u", "v", "d"], ["p", 1, None, "x"], [None, 2, 3, "y"]]
    found = read(workbook(["A1:D1", "A4:A5", "B4:C4"], S=rows), "t.xlsx")
    assert found.frame.to_numpy().tolist() == [["p", 1, 1, "x"], ["p", 2, 3, "y"]]
    assert found.lines.tolist() == [4, 5]


def test_workbook_cells(read):
    rows = [["day", "x", "y"], [datetime.date(2024, 1, 31), 1.234, "1,5"], [None, "2", 2.25]]
    frame = read(workbook(S=rows), "t.xlsx", decimal=",").frame
    assert frame.fillna("").to_numpy().tolist() == [["2024-01-31", 1.234, 1.5], ["", 2, 2.25]]


@pytest.mark.parametrize(
    ("cell", "cause"), [("=A2+1", "A3 holds a formula"), ("#DIV/0!", "'#DIV/0!' in row 3")]
)
def test_a_cell_without_a_value_is_not_taken_as_missing(read, cell, cause):
    with pytest.raises(ValueError, match=cause):
        read(workbook(S=[["a", "d"], [1, "x"], [cell, "y"]]), "t.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.xlsx", b"a,b\n", "damaged"),
        ("t.parquet", b"a,b\n1,2\n3,4\n", "damaged"),
        ("t.csv.gz", b"a,b\n", "damaged"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "damaged"),
        ("t.arff", b"a,b\n", "not valid ARFF"),
        ("t.xls", b"a,b\n", "damaged"),
        ("t.ods", b"a,b\n", "damaged"),
        ("t.mat", b"a,b\n", "damaged"),
        ("t.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", "-v7"),
        ("t.json", b"", "save the table as"),
    ],
)
def test_damaged_files(read, name, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, name)


@pytest.mark.parametrize(
    ("limit", "size", "name"),
    [
        ("bytes of text", 1000, "t.csv.gz"),
        ("bytes of unpacked workbook", 1000, "t.xlsx"),
        *[("cells", 3, name) for name in ("t.csv.gz", "t.xlsx", "t.parquet", "t.arff")],
    ],
)
def test_limits(read, monkeypatch, limit, size, name):
    content = {
        "t.csv.gz": gzip.compress(b"a,b,c,d,e\n" + b"1,1,1,1,1\n" * 1000),
        "t.xlsx": workbook(S=[["a", "d"], [1, "x"]]),
        "t.parquet": FRAME.to_parquet(),
        "t.arff": ARFF,
    }[name]
    monkeypatch.setitem(LIMITS, limit, size)
    with pytest.raises(ValueError, match=f"too large.*{limit}"):
        read(content, name)
