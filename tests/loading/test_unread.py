"""Input that cannot be read is said with its file and line, and passes no strict check."""

import os

import pytest

from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.model.options import Options


@pytest.fixture
def shop(project):
    project.catalog({"web": {"source": "mkdocs.yml"}})
    project.write("runbooks/other.md", "# Other\n")
    project.configure({"runbooks": "runbooks"})
    return project


def assert_fails(project, said):
    result = project.run("check", "--strict")
    assert said in result.out
    assert result.status == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("web:\n  pager: a\ndb:\n\tpager: b\n", "4: error syntax"),
        ("web:\n  members: [ann\n", "3: error syntax"),
        (b"web:\n  name: Caf\xe9\n", "2: error syntax"),
        ("web:\n  pager: a\n---\ndb:\n  pager: b\n", "4: error syntax"),
        ("web:\n  pager: [a, b]\n", "2: error wrong-type"),
        ("web:\npager: a\n", "2: error wrong-type"),
        ("web:\n  pager:a\n", "1: error wrong-type"),
        ("web:\n  pager: a\nweb:\n  chat: b\n", "3: error repeated-key"),
        ("web:\n  pagr: a\n  members: [ann]\n", "2: warning unknown-key"),
        ("web:\n  contcts: [a]\n", "2: warning unknown-key"),
        ("web:\n  name: Web\n  db:\n    pager: b\n", "3: warning unknown-key"),
        ("teams:\n  web: {pager: a}\ndb: {pager: b}\n", "3: warning unknown-key"),
        ("web:\n  chat: #web\n".encode("utf-16"), "2: warning cut-text"),
    ],
)
def test_a_slip_in_the_teams(shop, text, said):
    shop.write("teams.yaml", text)
    assert_fails(shop, f"teams.yaml:{said}")


@pytest.mark.parametrize(
    "text",
    [
        "apiVersion: v1\nkind: Namespace\n---\napiVersion: v1\nkind: ConfigMap\ndata: {chat: a}\n",
        "teams:\n  - {name: web, privacy: closed, members: [ann]}\n",
        "web: [ann, bob]\n",
        "web: {token: !secret web}\n",
        "web: {chart: app, replicas: 2}\n",
    ],
)
def test_the_teams_of_another_program_fail_nothing(shop, text):
    shop.write("teams.yaml", text)
    result = shop.run("check", "--strict")
    assert (result.status, "note unread-file" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("---\ntitle: Disk: full\nalerts: [A]\n---\n", "2: error syntax"),
        ("\n---\r\nalerts:\r\n\t- A\r\n---\r\n", "4: error syntax"),
        ('+++\ntitle = "a"\nalerts = [A]\n+++\n', "3: error syntax"),
        ("---\nalerts: [A]\n\n# Title\n", "1: error syntax"),
        ("---\nalerts: [A]\n--\n# Title\n", "1: error syntax"),
        ("\N{EM DASH}\nalerts: [A]\n\N{EM DASH}\n", "1: error syntax"),
        ("alerts: [A]\n---\n# Title\n", "1: error syntax"),
        ("<!-- ours -->\n---\nalerts: [A]\n---\n", "2: error syntax"),
        ("---\nalerts:[A]\n---\n", "2: error syntax"),
        ("---\nalerts:\N{NO-BREAK SPACE}A\n---\n", "2: error syntax"),
        ("---\ntitle: a\nalerts:\n  - name: A\n---\n", "3: error wrong-type"),
        ("---\nalerts: [A]\nalerts: [B]\n---\n", "3: error repeated-key"),
        ("---\ntitle: a\nservcies: [web]\n---\n", "3: warning unknown-key"),
    ],
)
def test_a_slip_in_front_matter(shop, text, said):
    shop.write("runbooks/disk.md", text)
    assert_fails(shop, f"runbooks/disk.md:{said}")


@pytest.mark.parametrize(
    ("text", "alerts"),
    [
        ("---\nAlerts: A, B\nseries: [ops]\nservers: 2\ntags: [a]\ntags: [b]\ndate: !date 2020\n---\n", ["A", "B"]),
        ("---\nog.image: a.png\nalerts: [A]\n...\n", ["A"]),
        ("---\n\nNote: restart it\n\n---\n", []),
        ("Service: web\n---\n", []),
        ("---\n---\n", []),
    ],
)
def test_what_is_no_slip_in_front_matter(shop, text, alerts):
    file = shop.write("runbooks/disk.md", text)
    found = review(Options(shop.folder / "service-catalog.json", shop.folder / "service-insights", runbooks=(file,)))
    assert found.platform.runbook_files[0].stated_alerts == alerts
    assert [each for each in found.diagnostics if each.location.file == file] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [(b"# Caf\xe9\n* @acme/caf\xe9\n", "2: error syntax"), ("* @all\n*.yml acme/web\n", "2: warning unread-owner")],
)
def test_a_slip_in_codeowners(shop, text, said):
    shop.write("CODEOWNERS", text)
    assert_fails(shop, f"CODEOWNERS:{said}")


def test_a_line_of_codeowners_that_costs_no_owner_is_a_note(shop):
    shop.write(".github/CODEOWNERS", "* @all\n!docs/ @all\n/other/ web\n")
    result = shop.run("check", "--strict")
    assert (result.status, result.out.count("note unread-file")) == (0, 2)


@pytest.mark.parametrize("name", ["teams.yaml", "CODEOWNERS", "runbooks/disk.md", "service-insights"])
@pytest.mark.parametrize("is_loop", [False, True])
def test_a_link_that_leads_nowhere_is_not_taken_for_no_file(shop, name, is_loop):
    (shop.folder / name).symlink_to(os.path.basename(name) if is_loop else "gone")
    assert_fails(shop, f"{name}:1: error unreadable-file")


def test_a_folder_of_runbooks_that_cannot_be_listed(shop, monkeypatch):
    closed, scandir = shop.write("runbooks/closed/disk.md", "# Disk\n").parent, os.scandir

    def refusing(path):
        if str(path) == str(closed):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert_fails(shop, "runbooks/closed:1: error unreadable-file")


def test_a_no_break_space_fails_only_where_it_hides_a_list_or_a_key(shop):
    shop.insights("web", "purpose: \N{NO-BREAK SPACE}Sells\n")
    assert shop.run("check", "--strict").status == 0
    shop.insights("web", "aliases:\n  -\N{NO-BREAK SPACE}shop\n")
    assert_fails(shop, "web.yaml:2: warning no-break-space")


@pytest.mark.parametrize("top", ["asyncapi: 2.6.0\nchannels:", "asyncapi: 3.0.0\noperations:"])
def test_messages_in_another_file_are_said_to_be_unread(shop, top):
    shop.write("events.yaml", f"{top}\n  paid: {{$ref: paid.yaml}}\n")
    shop.insights("web", {"apis": ["events.yaml"]})
    operations = (
        review(Options.beside(shop.folder / "service-catalog.json")).platform.apis["events"].definition.operations
    )
    assert [(each.name, each.summary) for each in operations] == [
        ("paid", "Defined in `paid.yaml`, which is not read.")
    ]


def test_an_operation_that_moves_to_another_file_is_not_called_removed(shop):
    shop.write("orders.yaml", "openapi: 3.0.0\npaths:\n  /a: {get: {}}\n  /b: {get: {}}\n")
    shop.insights("web", {"apis": ["orders.yaml"]})
    shop.commit()
    shop.write("orders.yaml", "openapi: 3.0.0\npaths:\n  /a: {$ref: a.yaml}\n")
    said = shop.run("diff", "HEAD").out
    assert ("not read: GET /a" in said, "removed: GET /a" in said, "removed: GET /b" in said) == (True, False, True)
