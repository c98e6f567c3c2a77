"""Tiny wordnets, in the archives that NLTK downloads."""

import zipfile

import pytest

ENGLISH = {
    "data.noun": "  1 The licence.\n"
    "00000001 06 n 03 film 0 movie 0 Motion_picture 0 000 | a show\n"
    "00000002 18 n 02 idiot 0 cretin 0 000 | a fool\n"
    "00000003 05 n 02 mouse 0 rodent 0 000 | an animal\n"
    "00000004 27 n 02 no 0 nobelium 0 000 | an element\n",
    "data.adj": "00000005 00 s 02 lovely 0 adorable(p) 0 000 | pleasing\n",
    "noun.exc": "mice mouse\n",
}
CHINESE = (
    "# Chinese Open Wordnet\n1-n\tcmn:lemma\t电影\n1-n\tcmn:lemma\t影片\n"
    "2-a\tcmn:lemma\t简单+的\n2-a\tcmn:lemma\t简易+的\n"
)


@pytest.fixture
def wordnets(tmp_path, monkeypatch):
    corpora = tmp_path / "nltk_data" / "corpora"
    corpora.mkdir(parents=True)
    with zipfile.ZipFile(corpora / "wordnet.zip", "w") as archive:
        for part in ("noun", "verb", "adj", "adv"):
            for name in (f"data.{part}", f"{part}.exc"):
                archive.writestr(f"wordnet/{name}", ENGLISH.get(name, ""))
    with zipfile.ZipFile(corpora / "omw-1.4.zip", "w") as archive:
        archive.writestr("omw-1.4/cow/wn-data-cmn.tab", CHINESE)
    monkeypatch.setenv("NLTK_DATA", str(corpora.parent))
    for name in ("WNSEARCHDIR", "HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    return corpora
