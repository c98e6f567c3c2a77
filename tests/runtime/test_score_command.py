import csv
import io
import json
import os
import re
import subprocess
import sys
import threading
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest

from support.clients import KIND, RUDE, RUDE_ZH, RUSSIAN, run_score, score_command, wait_until
from toxlens import Scorer
from toxlens.cli import main
from toxlens.files.pipeline import Pipeline
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.tables import Row

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


@pytest.fixture
def score(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["score", "--model", "svm", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def write_csv(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_arguments_get_the_default_model_s_results():
    comments = [RUDE, KIND, RUDE_ZH, "", RUSSIAN]
    rows = parse_lines(run_score(*comments).stdout.decode())
    assert [row.pop("input") for row in rows] == [{"text": comment} for comment in comments]
    assert rows == [result.to_dict() for result in Scorer().score_many(comments)]
    assert [row["toxic"] for row in rows] == [True, False, True, False, None]


def test_csv_keeps_every_row_and_column_in_order(score, tmp_path):
    comments = [RUDE, "NA", "007", "", "two\r\nlines", RUSSIAN, *(f"{KIND} {number}" for number in range(3000))]
    rows = [[f"{number:05}", comment, "-1.50", "yes"] for number, comment in enumerate(comments)]
    header = ["id", "Comment", "score", "toxic"]
    done = score("--input", write_csv(tmp_path / "in.csv", [header, *rows]))
    out = parse_csv(done.out)
    assert [[row[name] for name in header] for row in out] == rows
    scores = [float(row["toxlens_score"]) if row["toxlens_score"] else None for row in out]
    assert scores == [result.score for result in Scorer("svm").score_many(comments)]
    assert [(row["toxlens_toxic"], row["toxlens_supported"]) for row in (out[0], out[5])] == [
        ("true", "true"),
        ("", "false"),
    ]
    assert "3,006 comments from column 'Comment'" in done.err


def test_json_lines_repeat_each_row_exactly(score, tmp_path):
    line = '{"id": 12345678901234567890123, "price": 1.10, "tags": [null], "text": "idiot \\ud83d"}'
    (tmp_path / "in.jsonl").write_text(f'{line}\n{{"text": "a\u2028b", "late": true}}\n', encoding="utf-8")
    first, second = score("--input", "in.jsonl").out.splitlines()
    assert first.endswith(f'"input":{line}}}')
    assert json.loads(second)["input"] == {"text": "a\u2028b", "late": True}
    assert [row["late"] for row in parse_csv(score("--input", "in.jsonl", "--format", "csv").out)] == ["", "true"]


def test_a_bad_row_gets_an_error_and_its_neighbours_a_score(score, tmp_path):
    rows = [{"text": RUDE}, {"text": "a" * (MAX_TEXT_CHARS + 1)}, {"id": 3}, {"text": ["a"]}, {"text": KIND}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = score("--input", "in.jsonl", status=1)
    out = parse_lines(done.out)
    assert [row["input"] for row in out] == rows
    assert [row.get("error", {}).get("code") for row in out] == [None, "text_too_long", "no_text", "no_text", None]
    assert "line 2 was not scored" in done.err


def test_the_summary_counts_empty_comments(score, tmp_path):
    write_csv(tmp_path / "a.csv", [["id", "text"], [1, ""], [2, " "], [3, KIND]])
    assert "3 comments from column 'text': 0 toxic, 2 empty." in score("-i", "a.csv").err


def piped(texts, **scoring):
    written = []
    scorer = SimpleNamespace(threads=2, slice_chars=1_000, **scoring)
    with Pipeline(scorer, "text", [SimpleNamespace(write=written.extend)]) as pipeline:
        pipeline.run(Row(line, {"text": text}) for line, text in enumerate(texts))
    return [outcome for _, _, outcome in written]


def test_other_cores_go_on_while_one_has_a_long_text():
    texts = ["x" * 50_000, *(f"{number:0500}" for number in range(100)), "last"]
    reached_the_end = threading.Event()

    def score_batch(batch):
        if "last" in batch:
            reached_the_end.set()
        assert texts[0] not in batch or reached_the_end.wait(30)
        return batch

    assert piped(texts, score_batch=score_batch) == texts


def test_a_lone_long_text_is_spread_over_the_cores():
    assert piped(["x" * 50_000], score_many=lambda batch: ["spread"]) == ["spread"]


def test_formulas_stay_text_unless_asked(score, tmp_path):
    formulas = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"]
    source = write_csv(tmp_path / "in.csv", [["text", "=name"], *[[cell, cell] for cell in [*formulas, "-5", "-"]]])
    out = parse_csv(score("--input", source).out)
    expected = [*(f"'{cell}" for cell in formulas), "-5", "-"]
    assert [row["text"] for row in out] == [row["'=name"] for row in out] == expected
    assert parse_csv(score("--input", source, "--keep-formulas").out)[0]["text"] == "=1+1"


def test_scoring_an_output_again_keeps_the_old_scores_apart(score):
    score(RUDE, "--output", "1.csv")
    score("--input", "1.csv", "--output", "2.csv")
    header = score("--input", "2.csv").out.splitlines()[0].split(",")
    assert len(set(header)) == len(header)
    assert {"toxlens_score", "previous_toxlens_score", "previous_previous_toxlens_score"} < set(header)


def test_a_spreadsheet_s_file_comes_back_with_a_byte_order_mark(score, tmp_path):
    score("-i", write_csv(tmp_path / "in.csv", [["留言"], ["謝謝"]], "big5"), "--encoding", "big5", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").startswith("\ufeff留言,toxlens_score")


def test_the_input_is_never_overwritten(score, tmp_path):
    source = write_csv(tmp_path / "in.csv", [["text"], [RUDE]])
    before = source.read_bytes()
    (tmp_path / "link.csv").hardlink_to(source)
    for option, target in [("--output", "./in.csv"), ("--output", "link.csv"), ("--report", "in.csv")]:
        assert "is the input file" in score("--input", source, option, target, status=2).err
    with source.open("rb") as stdin, source.open("ab") as stdout:
        assert run_score("--model", "svm", stdin=stdin, stdout=stdout, capture_output=False).returncode == 2
    assert source.read_bytes() == before


def test_a_late_failure_leaves_the_old_output(score, tmp_path):
    (tmp_path / "in.txt").write_bytes(b"fine\n" * 20_000 + b"\xff\n")
    (tmp_path / "out.csv").write_text("old")
    assert "--encoding" in score("-i", "in.txt", "-o", "out.csv", "--report", "page.html", status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


@posix_only
@pytest.mark.parametrize("signal_number", [2, 15])
def test_an_interruption_leaves_no_file(tmp_path, signal_number):
    command = score_command("--model", "svm", "--output", tmp_path / "out.csv")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"hello\n")
        process.stdin.flush()
        wait_until(lambda: any(b"hello" in path.read_bytes() for path in tmp_path.iterdir()))
        process.send_signal(signal_number)
        assert (process.wait(30), process.stderr.read()) == (128 + signal_number, b"")
    assert list(tmp_path.iterdir()) == []


def test_a_live_stream_is_answered_line_by_line():
    with subprocess.Popen(score_command("--model", "svm"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for comment, toxic in [(RUDE, True), (KIND, False)]:
            process.stdin.write(f"{comment}\n".encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["toxic"] is toxic
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["comments.csv"], "looks like a file"),
        (["hi", "--input", "a.csv"], "not both"),
        (["--input", "gone.csv"], "gone.csv: No such file"),
        (["hi", "--output", "a.xlsx"], "cannot write .xlsx"),
        (["hi", "--output", "no/folder.csv"], "cannot write no/folder.csv"),
        (["hi", "--output", "a.csv", "--report", "a.csv"], "different files"),
        (["hi", "--model", "nowhere"], "no model at"),
    ],
)
def test_a_mistake_is_explained(score, tmp_path, arguments, message):
    assert message in score(*arguments, status=2).err
    assert list(tmp_path.iterdir()) == []


@posix_only
@pytest.mark.parametrize("options", [[], ["--format", "csv"], ["--format", "jsonl"]])
def test_a_terminal_gets_no_commands_from_a_comment(score, monkeypatch, options):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    out = score("hi \x1b]0;title\x07 \x9b2J \u202egnp\rover", *options).out
    assert "title" in out
    assert not re.search("[\x1b\x07\x9b\u202e\r]", out)


def test_a_terminal_gets_a_table_that_fits_and_shows_the_marked_words(score, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(os, "environ", {"COLUMNS": "80"})
    header, rude, kind = score(f"{'Well then, ' * 9}\n{RUDE * 9}", "谢谢分享" * 40).out.splitlines()
    assert header.split()[-3:-1] == ["score", "verdict"]
    assert "toxic" in rude and "\x1b[1;4;31m" in rude
    assert len(re.sub("\x1b.*?m", "", rude)) <= 80
    assert "clean" in kind and len(kind) + len(re.findall("[谢分享]", kind)) <= 80


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.marked, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert not {name for name, _ in attributes} & {"src", "href", "onerror"}

    def handle_data(self, data):
        self.text += data
        if self.get_starttag_text() == "<mark>":
            self.marked.append(data)


def test_the_report_is_self_contained_and_shows_the_worst_as_text(score, tmp_path):
    attack = f"😀 <script>alert(1)</script><img src=x onerror=y> $name {RUDE * 3}"
    rows = [["text", "<b>by"], *[[KIND, ""]] * 150, [attack, "<iframe>"], [RUSSIAN, ""]]
    score("--input", write_csv(tmp_path / "in.csv", rows), "--report", "report.html")
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "img", "iframe", "link"} & set(page.tags)
    assert page.text.index(attack) < page.text.index(KIND)
    assert "152 comments" in page.text and "150 clean" in page.text and "<b>by: <iframe>" in page.text
    assert page.tags.count("tr") == 101
    start, end = Scorer("svm").score(attack).spans[0]
    assert page.marked[0] == attack[start:end]
