import json

from mkdocs_service_catalog.loading.platform import load
from mkdocs_service_catalog.model.options import Options
from tests.support import text_of

CODEOWNERS = """\
* @acme/everyone
/apps/ @acme/platform
/apps/till/ @acme/tills
/declared/stock.yaml @acme/stock
"""


def write(project):
    names = ("till", "stock", "bank", "door", "lift", "hall", "roof")
    services = {name: {"source": f"apps/{name}"} for name in names} | {"tool": {"source": "tools"}}
    services["stock"]["own_files"] = ["declared/stock.yaml"]
    services["hall"] |= {"owner": "halls", "code_url": "https://git.example.com/acme/hall"}
    services["roof"] |= {"code_url": "javascript:alert(1)"}
    for path in (*(f"apps/{name}/app.yaml" for name in names), "tools/app.yaml", "declared/stock.yaml"):
        project.write(path, "")
    project.write("CODEOWNERS", CODEOWNERS)
    project.write("apps/till/OWNERS", "approvers: [ann]")
    project.write("apps/bank/OWNERS", "approvers: [a, b, c, d, e, f@example.com]")
    project.insights("hall", {"code_url": "https://me:planted@git.example.com/acme/lobby.git"})
    return project.catalog(services)


def test_an_owner_by_a_catch_all_rule_is_marked_wherever_it_is_named(project):
    write(project)
    built = project.build()
    services = json.loads((project.site / "catalog.json").read_text())["services"]
    assert {slug: (s["owner"], s["owner_is_catch_all"], s["owner_from"]) for slug, s in services.items()} == {
        "till": ("@acme/tills", False, "CODEOWNERS:3"),
        "stock": ("@acme/stock", False, "CODEOWNERS:4"),
        "bank": ("Approvers of apps/bank", False, "apps/bank/OWNERS:1"),
        "hall": ("halls", False, None),
        **dict.fromkeys(("door", "lift", "roof"), ("@acme/platform", True, "CODEOWNERS:2")),
        "tool": ("@acme/everyone", True, "CODEOWNERS:1"),
    }
    assert "Owner@acme/platform catch-all from CODEOWNERS:2" in text_of(project.page("services/door"))
    assert "catch-all" not in text_of(project.page("services/till"))
    assert "The team has these 3 only by a rule" in text_of(project.page("teams/acme-platform"))
    for folder in ("teams", "scorecard"):
        assert "@acme/platform3 all by catch-all" in text_of(project.page(folder))
    assert "Approversa, b, c, d, e, f" in text_of(project.page("teams/approvers-of-apps-bank"))
    assert "- Owner: @acme/platform (catch-all" in (project.site / "services/door/index.md").read_text()
    pack = (project.site / "incident-pack.html").read_text()
    assert '"owner":"@acme/platform (catch-all)"' in pack.replace('": "', '":"')
    assert "Approvers of apps/bank (a, b, c and 3 more)" in pack
    assert "@acme/platform (catch-all): door" in project.run("impact", "door").out

    code = "https://git.example.com/acme/lobby"
    assert {slug: s["code_url"] for slug, s in services.items() if s["code_url"]} == {"hall": code}
    assert project.page("services/hall").select_one(f'a[href="{code}"]')
    assert f"]({code})" in (project.site / "services/hall/index.md").read_text()
    assert "The code_url of roof is not shown" in built.err
    published = b"".join(file.read_bytes() for file in project.site.rglob("*") if file.suffix in (".html", ".md"))
    assert b"f@example" not in published
    assert b"planted" not in published


def test_a_shared_label_yields_to_a_rule_for_the_services_own_files(project):
    label = {"owner": "platform", "owner_file": "charts/web/values.yaml"}
    for name in "abcd":
        project.write(f"{name}/app.yaml", "")
    project.write("CODEOWNERS", "* @everyone\n/a/ @acme/a\n")
    platform, _ = load(Options.beside(project.catalog({name: label | {"source": name} for name in "abcd"})))
    assert [each.noted_owner for each in platform.by_name] == ["@acme/a", *["platform (catch-all)"] * 3]


def test_an_owners_file_is_held_to_the_repository_and_read_at_a_revision(project, tmp_path_factory):
    catalog = write(project)
    project.commit()
    project.write("apps/bank/OWNERS", "approvers: [zed]")
    assert "Approvers of apps/bank → zed" in project.run("diff", "HEAD").out
    outside = tmp_path_factory.mktemp("outside") / "OWNERS"
    outside.write_text("approvers: [stranger]")
    (project.folder / "apps/door/OWNERS").symlink_to(outside)
    project.write("apps/lift/OWNERS", "approvers: [stranger]")
    project.write(".gitignore", "apps/lift/OWNERS")
    platform, found = load(Options.beside(catalog))
    assert "stranger" not in platform.teams
    assert sorted(each.code for each in found if each.severity != "note") == ["ignored-file", "outside-repository"]
