"""The stand-in, through Google's own client."""

import json
from operator import itemgetter

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given
from hypothesis import strategies as st

from support.clients import KIND, RUDE, RUDE_ZH, RUSSIAN, http_client
from support.server import running_server
from toxlens import Scorer
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.server.perspective.reply import MAX_SENTENCES, sentences

ATTRIBUTES = {
    "SEVERE_TOXICITY": "severe_toxic",
    "IDENTITY_ATTACK": "identity_hate",
    "INSULT": "insult",
    "PROFANITY": "obscene",
    "THREAT": "threat",
}


@pytest.fixture(scope="module")
def server():
    with running_server() as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="module")
def client(server):
    with discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey="ignored",
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=httplib2.Http(proxy_info=None),
    ) as built:
        assert built.comments().analyze(body={}).uri.startswith(server.url)
        yield built


def call(client, text, **fields):
    return client.comments().analyze(body={"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}} | fields)


def test_every_attribute_has_python_s_score(client):
    result = Scorer().score(RUDE)
    values = {"TOXICITY": result.score} | {name: result.categories[kind] for name, kind in ATTRIBUTES.items()}
    options = {"doNotStore": "true", "languages": [], "clientToken": "mine", "sessionId": "s", "context": {}}
    reply = call(client, RUDE, requestedAttributes=dict.fromkeys(values), **options).execute()
    assert (reply["languages"], reply["clientToken"], reply["fallback"]) == (["en"], "mine", False)
    for name, value in values.items():
        score = {"value": value, "type": "PROBABILITY"}
        whole = [{"begin": 0, "end": len(RUDE), "score": score}]
        assert reply["attributeScores"][name] == {"summaryScore": score, "spanScores": whole}


def test_languages_are_detected_or_echoed(client):
    assert call(client, RUDE_ZH).execute()["languages"] == ["zh"]
    assert call(client, KIND, languages="zh-Hant").execute()["languages"] == ["zh-Hant"]


def test_spans_are_sentences_in_utf16_units(client):
    reply = call(client, f"😀 {KIND} {RUDE}\n谢谢分享。", spanAnnotations=True).execute()
    spans = reply["attributeScores"]["TOXICITY"]["spanScores"]
    rude_end = len(KIND) + len(RUDE) + 5
    expected = [(0, len(KIND) + 4), (len(KIND) + 4, rude_end), (rude_end, rude_end + 5)]
    assert list(map(itemgetter("begin", "end"), spans)) == expected
    assert [span["score"]["value"] >= 0.5 for span in spans] == [False, True, False]


def test_scores_under_the_threshold_are_left_out(client):
    wanted = {"requestedAttributes": {"TOXICITY": {"scoreThreshold": 0.5}}, "span_annotations": "true"}
    assert call(client, KIND, **wanted).execute()["attributeScores"] == {}
    assert len(call(client, f"{KIND} {RUDE}", **wanted).execute()["attributeScores"]["TOXICITY"]["spanScores"]) == 1


@pytest.mark.parametrize(
    ("text", "fields", "error_type"),
    [
        ("", {}, "COMMENT_EMPTY"),
        (None, {"comment": None}, "COMMENT_EMPTY"),
        ("a" * (MAX_TEXT_CHARS + 1), {}, "COMMENT_TOO_LONG"),
        (KIND, {"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES"),
        (KIND, {"languages": ["fr"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (RUSSIAN, {}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (KIND, {"requestedAttributes": {"TOXICITY": {}, "FLIRTATION": {}}}, "INVALID_REQUEST"),
        (KIND, {"requestedAttributes": {"TOXICITY": {"scoreType": "PERCENTILE"}}}, "INVALID_REQUEST"),
        (KIND, {"requestedAttributes": {"TOXICITY": {"scoreThreshold": "high"}}}, "INVALID_REQUEST"),
        (KIND, {"requestedAttributes": ["TOXICITY"]}, "INVALID_REQUEST"),
        (KIND, {"languages": [1]}, "INVALID_REQUEST"),
        (7, {}, "INVALID_REQUEST"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_have_perspective_s_shape(client, text, fields, error_type):
    with pytest.raises(HttpError) as caught:
        call(client, text, **fields).execute()
    error = json.loads(caught.value.content)["error"]
    assert (caught.value.status_code, error["code"], error["details"][0]["errorType"]) == (400, 400, error_type)
    assert caught.value.reason == error["message"]


def test_unsupported_attributes_are_dropped_on_request(client):
    assert call(client, RUSSIAN, dropUnsupportedAttributes=True).execute()["attributeScores"] == {}


def test_a_batch_answers_each_call_and_a_bad_one_fails_alone(client):
    replies = {}
    batch = client.new_batch_http_request(lambda name, reply, error: replies.update({name: reply or error}))
    texts = {"a long name, " * 9: RUDE, "中文": RUDE_ZH, "empty": "", "lines": "one\n\n--two"}
    for name, text in texts.items():
        batch.add(call(client, text), request_id=name)
    batch.execute()
    assert replies.pop("empty").status_code == 400
    assert replies == {name: call(client, text).execute() for name, text in texts.items() if text}


@pytest.mark.parametrize("path", ["/v1alpha1/comments:analyze", "/batch"])
def test_broken_bodies_are_invalid_requests(server, path):
    with http_client(server) as http:
        response = http.post(path, content="{", headers={"Content-Type": "multipart/mixed; boundary=b"})
    assert (response.status_code, response.json()["error"]["details"][0]["errorType"]) == (400, "INVALID_REQUEST")


def test_sentences_end_where_a_reader_would_end_them():
    expected = ['\nAsk Dr. Who about 3.5, "now!" ', "Really?! ", "好。", "「對！」", "line\n\n", "end. "]
    assert sentences("".join(expected)) == expected
    assert len(sentences("a. " * 30_000)) <= MAX_SENTENCES


@given(st.text(st.sampled_from(list('a .!?。"\n😀')), min_size=1))
def test_sentences_join_to_the_text(text):
    assert "".join(sentences(text)) == text and all(sentences(text))
