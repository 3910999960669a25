import json
import subprocess
import sys

import pytest

from tests.pages.rendering import Rendered, rows

LINK = {"intro": "See [the guide](../guide.md)."}
ADDS_A_PAGE = """
from mkdocs.structure.files import File

def on_files(files, config):
    files.append(File.generated(config, {!r}, content="# Late"))
"""


def severities(project, code):
    return [d["severity"] for d in json.loads(project.run("check", "--format", "json").out) if d["code"] == code]


@pytest.mark.parametrize(
    ("everywhere", "own", "expected"),
    [
        ("note", None, ["note", "note"]),
        ("error", None, ["error", "error"]),
        (False, None, []),
        ("off", "warning", ["warning"]),
        ("error", "off", ["error"]),
    ],
)
def test_own_level_wins(project, everywhere, own, expected):
    project.catalog({"a": {}, "b": {}})
    project.insights("a", {"checks": {"no-owner": own}} if own else "")
    project.configure({"checks": {"no-owner": everywhere}})
    assert severities(project, "no-owner") == expected


def test_one_member_cannot_silence_a_cycle(project):
    project.catalog({"a": {"depends_on": "b"}, "b": {"depends_on": "a"}})
    project.insights("a", "checks: {dependency-cycle: off}")
    assert severities(project, "dependency-cycle") == ["warning"]


@pytest.mark.parametrize(("code", "words"), [("no-ownr", 'mean "no-owner"?'), ("syntax", "always an error")])
def test_unusable_code(project, code, words):
    project.catalog({"a": {}})
    project.insights("a", f"checks:\n  {code}: off")
    [line] = [line for line in project.run("check").out.splitlines() if words in line]
    assert line.startswith("service-insights/a.yaml:2: warning unknown-key")
    project.configure({"checks": {code: "off"}})
    result = project.run("check")
    assert (result.status, words in result.err) == (1, True)


@pytest.mark.parametrize(
    ("code", "level", "flags", "status"),
    [
        ("no-owner", "error", [], 1),
        ("no-owner", "warning", ["--strict"], 1),
        ("broken-link", "error", [], 1),
        ("broken-link", "warning", ["--strict"], 1),
        ("broken-link", "note", ["--strict"], 0),
    ],
)
def test_check_and_quiet_build_agree(project, code, level, flags, status):
    project.catalog({"a": {}})
    project.insights("a", LINK if code == "broken-link" else "")
    project.configure({"checks": {code: level}})
    assert project.run("check", *flags).status == status
    result = quiet_build(*flags)
    assert result.returncode == status
    assert (f"a.yaml:1: {level} {code}" in result.stderr) == bool(status)


def quiet_build(*flags):
    command = [sys.executable, "-m", "mkdocs", "build", "--quiet", *flags]
    return subprocess.run(command, capture_output=True, text=True)


def with_late_page(project, page, **options):
    project.catalog({"a": {}})
    project.write("hook.py", ADDS_A_PAGE.format(page))
    project.configure(options, hooks=["hook.py"])


@pytest.mark.parametrize("level", ["warning", "off"])
def test_link_reaches_a_late_page(project, level):
    with_late_page(project, "guide.md", checks={"broken-link": level})
    project.insights("a", LINK)
    project.build("--strict")
    assert project.page("services/a").find("a", string="the guide")["href"] == "../../guide/"


def test_a_late_page_keeps_its_address(project):
    with_late_page(project, "scorecard.md")
    project.build("--strict")
    assert '<h1 id="late">Late' in (project.site / "scorecard/index.html").read_text()


def test_scorecard_follows_levels_and_links_to_files(project):
    services = {"a": {"depends_on": "b", "timeout": "1m # x"}, "b": {"owner": "data"}}
    insights = {"b": {"purpose": "Stores", "checks": {"no-runbook": "off"}}}
    options = {"checks": {"no-contact": "off"}, "source_url": "https://example.com/r"}
    page = Rendered(project, services, insights, **options)["scorecard"]
    assert [row[:4] for row in rows(page, "By service")] == [
        ["b", "1", "data", "nothing"],
        ["a", "0", "", "owner, runbook, purpose"],
    ]
    assert rows(page, "By owner") == [["data", "1", "0", "0", "0", "0"], ["No owner", "1", "0", "1", "1", "1"]]
    assert [link["href"].removeprefix("https://example.com/r/") for link in page.select("td small a")] == [
        "edit/main/service-insights/b.yaml",
        "edit/main/service-catalog.json",
        "new/main?filename=service-insights/a.yaml",
    ]
