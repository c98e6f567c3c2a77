import csv
import gzip
import io
import json
import re
import sys
from datetime import datetime
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from toxlens.tables import TableError, open_table, read_table

RECORDS = [
    {"id": "007", "text": "NA"},
    {"id": "2", "text": 'Two lines,\nand "quotes"; 中文'},
    {"id": "3", "text": ""},
    {"id": "4", "text": "comment"},
]


def written(delimiter=",", title=(), **options):
    out = io.StringIO()
    rows = [*title, ["id", "text"], *[record.values() for record in RECORDS]]
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def read(content, name="comments.csv", **options):
    data = content if isinstance(content, bytes) else content.encode()
    with read_table(io.BytesIO(data), name, **options) as table:
        return table.text_column, list(table.records())


def texts(*arguments, **options):
    column, records = read(*arguments, **options)
    return [record[column] for record in records]


SAVED_FORMS = {
    "clean": written(),
    "bom": "\ufeff" + written(quoting=csv.QUOTE_ALL),
    "crlf": written(lineterminator="\r\n"),
    "semicolons": written(";"),
    "tabs": written("\t"),
    "pipes": written("|"),
    "excel's hint": "sep=;\n" + written(";"),
    "no last newline": written().rstrip(),
    "empty rows": "\n" + written().replace("3,\n", ",\n3,\n\n") + ",\n \n",
    "short row": written().replace("3,\n", "3\n"),
    "trailing separator": written().replace("NA", "NA,"),
    "title": written(title=[["Moderation queue"]]),
    "padded title": written(";", title=[["Queue", ""], ["", ""]]),
    "title that is a usual name": written(title=[["Comments"]]),
    "title with a comma": written(title=[["Queue", " March"], []]),
    "title that reads as a header": "Comments, March\n" + written(),
    "title over semicolons": "Comments, March\n" + written(";"),
    "spaces after commas": 'id, text\n007, NA\n2, "Two lines,\nand ""quotes""; 中文"\n3, \n4, comment\n',
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_clean_rows(form):
    assert read(SAVED_FORMS[form]) == ("text", RECORDS)


@pytest.mark.parametrize("encoding", ["big5", "gb18030", "utf-16"])
def test_another_encoding_is_read_when_named_and_the_error_names_the_option(encoding):
    assert read(written().encode(encoding), encoding=encoding) == ("text", RECORDS)
    with pytest.raises(TableError, match="--encoding"):
        read(written().encode(encoding))


def test_gzip_is_read_and_a_cut_one_is_refused(tmp_path):
    path = tmp_path / "comments.CSV.gz"
    path.write_bytes(gzip.compress(written().encode()))
    with open_table(path) as table:
        assert (table.columns, list(table.records())) == (["id", "text"], RECORDS)
    with pytest.raises(TableError, match="cut short"):
        read(path.read_bytes()[:-12], path.name)


@pytest.mark.parametrize("name", ["TEXT", "comment_text", "Comment Text", " Body ", "message", "评论内容", "留言"])
def test_the_text_column_is_found_by_its_usual_names(name):
    assert texts(f"id,{name},comments\n1,hello,5\n") == ["hello"]


def test_a_named_column_wins_in_any_letter_case():
    assert texts("text,Remark\na,b\n", column="remark") == ["b"]


def test_repeated_and_missing_names_lose_no_cell():
    assert read(",id,id,text,\n0,1,2,hi,x\n")[1] == [{"": "0", "id": "1", "id.1": "2", "text": "hi", ".1": "x"}]


def test_one_column_keeps_unquoted_commas_and_empty_comments():
    assert texts('text\nWell, no\n"a ""b"""\n""\nfine; ok\n') == ["Well, no", 'a "b"', "", "fine; ok"]


def test_tsv_without_quoting_keeps_its_quotes_and_its_rows():
    comments = ['"Hello," he said', '"never closed', "plain", 'a 6"', '"last']
    content = "text\tid\n" + "".join(f"{comment}\t1\n" for comment in comments)
    assert texts(content, "a.tsv") == comments


def test_lines_are_comments_whatever_they_hold():
    lines = ["comment, please", 'a,"b', "NA", "x\x0cy\u2028z"]
    assert texts("\ufeff" + "\r\n\r\n".join(lines), "a.txt") == lines


@pytest.mark.parametrize("content", [written(), written("\t"), "\n".join(map(json.dumps, RECORDS))])
def test_a_table_is_recognised_without_a_file_name(content):
    assert read(content, "standard input") == ("text", RECORDS)


def test_json_values_become_cells():
    content = '{"id": 1}\n\n{"Body": 7, "spans": [[0, 1]], "toxic": true, "id": null}\n'
    blank = {"id": "1", "Body": "", "spans": "", "toxic": ""}
    assert read(content, "a.jsonl") == ("Body", [blank, {"id": "", "Body": "7", "spans": "[[0, 1]]", "toxic": "true"}])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "id,words\n1,hi\n", "--column. The columns are 'id', 'words'"),
        ("a.csv", "Comments\nid;words\n1;hi\n2;ho\n", "The columns are 'id', 'words'"),
        ("a.csv", "id,type,words\n1,comment,hi\n2,post,ho\n", "The columns are 'id', 'type', 'words'"),
        ("a.csv", "hello\nthere\n", "--input-format lines"),
        ("a.csv", "text,body\na,b\n", "any of 'text', 'body'"),
        ("a.csv", "text,text\na,b\n", "two columns"),
        ("a.csv", "id,text\n1,ok\n2,well, no\n", "line 3 has 3 cells"),
        ("a.csv", 'id,text\n1,ok\n2,"open\n3,lost\n', "line 3 is never closed"),
        ("a.csv", 'id,text\n1,"open\n2,"next"\n', "line 2 has a stray double quote"),
        ("a.txt", "hello".encode("utf-16-le"), "--encoding"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not valid JSON"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.xls", "", "Save it as CSV"),
        ("a.xlsx", "id,text\n", "not an .xlsx workbook"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_gets_its_cause(name, content, message):
    with pytest.raises(TableError, match=f"^{name}: .*{message}"):
        read(content, name)


def test_a_missing_file_and_an_unknown_encoding_are_named(tmp_path):
    with pytest.raises(TableError, match=r"gone\.csv: No such file"), open_table(tmp_path / "gone.csv"):
        pass
    with pytest.raises(TableError, match="'klingon' is unknown"):
        read(written(), encoding="klingon")


AWKWARD_TEXT = st.text(st.sampled_from(list('ab ,;|\t"\r\n\0中')), max_size=12)


@given(st.lists(st.tuples(AWKWARD_TEXT, AWKWARD_TEXT), min_size=1, max_size=6), st.sampled_from(",;"))
def test_what_csv_writes_is_read_back(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("id", "text", "note"), *[("1", *row) for row in rows]])
    assert [(record["text"], record["note"]) for record in read(out.getvalue())[1]] == rows


@given(AWKWARD_TEXT, AWKWARD_TEXT, st.sampled_from(["a.csv", "a.tsv", "a.jsonl", "a.txt"]))
def test_any_content_gives_rows_or_a_table_error(before, after, name):
    try:
        column, records = read(f"{before}text{after}", name)
    except TableError as error:
        assert str(error).startswith(name)
    else:
        assert all(column in record for record in records)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_excel_cells_read_as_the_sheet_shows_them():
    rows = [["Comments"], [], ["id", "Comment", "day"], [7, "a_x000D_\nb", datetime(2024, 3, 1)], [], [8, 42]]
    book = workbook(notes=[["Exported on Monday"]], data=rows)
    book["data"]["A4"].number_format = "000"
    assert read(saved(book), "a.xlsx")[1] == [
        {"id": "007", "Comment": "a\r\nb", "day": "2024-03-01"},
        {"id": "8", "Comment": "42", "day": ""},
    ]


def test_excel_keeps_a_comment_stored_as_a_formula_and_cells_under_no_name():
    content = saved(workbook(data=[["text"], ["fine"], ["=) you idiot", "note"]]))
    assert read(content, "a.xlsx")[1] == [{"text": "fine", "": ""}, {"text": "=) you idiot", "": "note"}]


def test_excel_gives_a_formula_s_result():
    with ZipFile(io.BytesIO(saved(workbook(data=[["n", "text"], [1, "a"], ["=1+1", "b"]])))) as plain:
        with ZipFile(computed := io.BytesIO(), "w") as out:
            for name in plain.namelist():
                out.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", plain.read(name)))
        assert read(computed.getvalue(), "a.xlsx")[1] == [{"n": "1", "text": "a"}, {"n": "2", "text": "b"}]


def test_excel_asks_which_sheet_when_several_hold_comments():
    content = saved(workbook(March=[["text"], ["a"]], April=[["text"], ["b"]]))
    with pytest.raises(TableError, match=r"--sheet.*'March', 'April'"):
        read(content, "a.xlsx")
    assert texts(content, "a.xlsx", sheet="april") == ["b"]


def test_excel_without_its_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(TableError, match=r"\[excel\]"):
        read(b"", "a.xlsx")


@pytest.mark.parametrize(
    ("name", "column", "count"),
    [("cold_test", "TEXT", 5323), ("kaggle_train_sample", "comment_text", 282), ("ptt_ch_test", "comment_text", 400)],
)
def test_published_files_need_no_options(shared, name, column, count):
    with open_table(shared / "data" / "as_published" / f"{name}.csv") as table:
        assert (table.text_column, sum(1 for _ in table.records())) == (column, count)
