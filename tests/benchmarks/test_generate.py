import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.cases import baseline
from benchmarks.catalog import invent_catalog
from benchmarks.measure import measure
from benchmarks.real_prose import RealProse
from benchmarks.shapes import SHAPES

ROOT = Path(__file__).parents[2]


def generate(folder: Path, seed: int) -> dict[str, bytes]:
    # A process of its own has its own hash seed, which exposes any reliance on the order of a set.
    command = [sys.executable, "-m", "benchmarks.generate", str(folder), "--services", "5", "--seed", str(seed)]
    subprocess.run(command, cwd=ROOT, check=True)
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_seed_decides_every_byte(tmp_path):
    files = generate(tmp_path / "first", seed=1)

    assert len(files) == 6
    assert generate(tmp_path / "again", seed=1) == files
    assert generate(tmp_path / "other", seed=2) != files


@pytest.mark.parametrize("shape", SHAPES)
def test_no_dependency_dangles_or_forms_a_cycle(shape):
    earlier = set()
    for slug, service in invent_catalog(40, 0, shape).items():
        assert earlier.issuperset(service["depends_on"])
        earlier.add(slug)

    assert len(earlier) == 40


def test_each_copy_of_real_prose_has_its_own_text(tmp_path):
    runbook = "{scenario: It is down, symptoms: It fails, steps: [kubectl -n shop get pods, flux get hr cart]}"
    (tmp_path / "cart.yaml").write_text(f"intro: It keeps `the` carts\noperations: [{runbook}]")
    service = next(iter(invent_catalog(1, 0, "platform").values()))
    slug = service["slug"]

    copy = RealProse(tmp_path)(service, 0)

    assert copy["intro"] == f"It keeps {slug} `the` carts"
    assert copy["operations"][0]["steps"] == [f"kubectl -n {slug} get pods", f"flux get hr {slug}"]


def test_the_baseline_builds_strictly(tmp_path):
    case = baseline(tmp_path, 5, 0)

    measure(case)

    pages = [path.read_text(encoding="utf-8") for path in case.site.glob("services/*/index.html")]
    assert len(pages) == 5
    assert all('class="mermaid"' in page and 'class="highlight"' in page for page in pages)
