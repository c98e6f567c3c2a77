import json
import pickle
import shutil
from pathlib import Path

import pytest

from support.brittle_bundle import brittle_bundle
from toxlens import BundleError, ModelNotFoundError, Scorer
from toxlens.bundle import BUNDLED_FOLDER, GRAPH, MANIFEST, TOKENIZER, read_manifest, write_manifest


@pytest.fixture
def bundle(tmp_path):
    return brittle_bundle(tmp_path / "bundle")


def edit_manifest(bundle, **changes):
    (bundle / MANIFEST).write_text(json.dumps(json.loads((bundle / MANIFEST).read_text()) | changes))


@pytest.mark.parametrize("name", [GRAPH, TOKENIZER, MANIFEST])
@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(path.read_bytes()[:-20]), Path.unlink])
def test_a_truncated_or_missing_file_is_named(bundle, name, harm):
    harm(bundle / name)
    with pytest.raises(BundleError, match=f"damaged.*{name}"):
        Scorer(bundle)


@pytest.mark.parametrize(
    "changes", [{"threshold": 2}, {"calibration": []}, {"kind": "other"}, {"settings": {}}, {"checksums": {}}]
)
def test_a_manifest_that_makes_no_sense_is_damage(bundle, changes):
    edit_manifest(bundle, **changes)
    with pytest.raises(BundleError, match="damaged"):
        Scorer(bundle)


def test_a_sealed_graph_that_does_not_load_is_damage(bundle):
    manifest = read_manifest(bundle)
    (bundle / GRAPH).write_bytes(b"not a graph")
    write_manifest(bundle, manifest)
    with pytest.raises(BundleError, match="does not run"):
        Scorer(bundle)


def test_a_newer_format_asks_for_an_upgrade(bundle):
    edit_manifest(bundle, format=2, novelty=True)
    with pytest.raises(BundleError, match=r"format 2.*upgrade"):
        Scorer(bundle)


@pytest.mark.parametrize("model", ["nowhere", "", "."])
def test_what_is_not_a_bundle_is_not_found(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelNotFoundError):
        Scorer(model)


def test_a_name_that_is_also_a_folder_is_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brittle_bundle(tmp_path / "svm")
    with pytest.raises(ModelNotFoundError, match=r"\./svm"):
        Scorer("svm")
    assert Scorer("./svm").name == "brittle"


def test_the_version_follows_what_decides_a_score(tmp_path):
    copy = shutil.copytree(BUNDLED_FOLDER / "svm", tmp_path / "copy")
    before = Scorer(copy)
    assert before.version == Scorer("svm").version
    pickled = pickle.dumps(before)
    edit_manifest(copy, threshold=0.7)
    assert Scorer(copy).version != before.version
    with pytest.raises(BundleError, match="was sent"):
        pickle.loads(pickled)
