import random
import re

import numpy as np
import pytest

from toxlens.backends.rereading import sentences_around


def sentences(text, *words):
    offsets = np.array([token.span() for token in re.finditer(r"[a-z]+|\S", text)])
    tokens = [at for at, (start, end) in enumerate(offsets) if text[start:end] in words]
    return [text[offsets[part][0, 0] : offsets[part][-1, 1]] for part in sentences_around(tokens, text, offsets)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one two three four. a bad one?! five six seven", ["a bad one?!"]),
        ("bad, bad. one two three four five six seven. so bad", ["bad, bad.", "so bad"]),
        ("one two three four  a bad line  five six", ["a bad line"]),
        ("今天天气很好 你这个坏人 明天再去公园", ["你这个坏人"]),
        ("今天天气很好很好。坏 人。", ["坏 人。"]),
        ("one two three four five six seven eight. by mr. k. bad. nine ten", ["by mr. k. bad."]),
        ("one two three four five six...see www.bad.com. seven eight", ["see www.bad.com."]),
        ("most of this is one bad sentence. yes", []),
    ],
)
def test_the_sentence_around_a_token(text, expected):
    assert sentences(text, "bad", "坏") == expected


def test_rereading_covers_every_suspect_and_at_most_twice_the_text():
    chance = random.Random(0)
    for _ in range(50):
        words = chance.choices(["bad", "fine", "."], [chance.random(), 1, chance.random() / 20], k=400)
        read = " ".join(sentences(" ".join(words), "bad")).split()
        assert read.count("bad") >= words.count("bad") and len(read) <= 2 * len(words) + 65
