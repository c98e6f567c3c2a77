"""A plain install, used from another folder."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.clients import RUDE

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def toxlens(request, environment, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", elsewhere, ROOT, check=True)
        (package,) = elsewhere.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    run(*pip, "uninstall", "--yes", "toxlens", check=True)
    run(*pip, "install", "--no-compile", package, check=True)
    return lambda *arguments: run(environment / "bin" / "toxlens", *arguments, cwd=elsewhere)


@pytest.mark.parametrize("model", ["xlmr", "svm"])
def test_it_scores(toxlens, model):
    result = json.loads(toxlens("score", "--model", model, "--format", "jsonl", RUDE).stdout)
    assert (result["toxic"], result["model"]) == (True, model)


def test_it_carries_the_extension_and_the_page(toxlens, environment):
    folder = Path(toxlens("extension", "path").stdout.strip())
    assert folder.is_relative_to(environment.resolve())
    assert json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["manifest_version"] == 3
    assert list(folder.parent.glob("server/page/*.html"))


def test_it_is_light_and_names_the_missing_extra(toxlens, environment):
    installed = {path.name for path in environment.glob("lib/*/site-packages/*")}
    assert "onnxruntime" in installed
    assert not installed & {"torch", "tensorflow", "transformers", "pandas", "sklearn"}
    for arguments, extra in ((["train", "svm", "--data", "a.csv"], "train"), (["export", "model"], "export")):
        refusal = toxlens(*arguments, "--out", "out")
        assert refusal.returncode == 2 and f"`{extra}` extra" in refusal.stderr
