"""Modules are joined into scripts that need no module loader."""

import re
import subprocess

import pytest

from mkdocs_service_catalog.bundled import bundled
from mkdocs_service_catalog.diagnostics import InputError
from mkdocs_service_catalog.site.assets import Assets

MODULES = {
    "page.js": 'import { next } from "./count.js";\nimport { twice } from "./parts/twice.js";\n'
    "const last = twice();\nconsole.log(last, next());\n",
    "count.js": "let last = 0;\n/** The next number. */\nexport const next = () => ++last;\n",
    "parts/twice.js": 'import {\n  next,\n} from "../count.js";\nexport function twice() { return [next(), next()]; }',
}


def assets(project, overrides):
    for folder, files in (("built-in", MODULES), ("ours", overrides)):
        for name, text in files.items():
            project.write(f"{folder}/assets/{name}", text)
    return Assets([project.folder / "ours", project.folder / "built-in"])


@pytest.mark.parametrize(
    ("overrides", "printed"),
    [
        ({}, "[ 1, 2 ] 3"),
        ({"count.js": 'export const next = () => "ours"'}, "[ 'ours', 'ours' ] ours"),
        ({"page.js": 'console.log("no module") // and no end of line'}, "no module"),
    ],
)
def test_each_module_runs_once_in_its_own_scope(project, need, overrides, printed):
    script = assets(project, overrides).script("page.js")
    result = subprocess.run([need("node")], input=script, capture_output=True, text=True, check=True)
    assert result.stdout.strip() == printed
    assert "The next number" not in script


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('\nimport { a } from "./gone.js";\nexport const next = a;', 2, 'There is no script "gone.js".'),
        ('import "./page.js";\nexport const next = 1;', 1, "page.js > count.js > page.js"),
        ("export const other = 1;", 1, "count.js does not export next, which page.js imports."),
        ("\n\nexport default 1;", 3, "A script may only use"),
        ('import * as all from "./page.js";', 1, "A script may only use"),
        ('import { a } from "https://example.com/a.js";', 1, "A script may only use"),
        ("const here = import.meta.url;", 1, "A script may only use"),
    ],
)
def test_a_fault_is_placed_in_the_users_file(project, text, line, message):
    with pytest.raises(InputError) as raised:
        assets(project, {"count.js": text}).script("page.js")
    [fault] = raised.value.diagnostics
    assert (fault.location.file, fault.location.line) == (project.folder / "ours/assets/count.js", line)
    assert message in fault.message


def test_what_the_templates_ask_for_is_published_and_no_bare_module(project):
    own = project.write("ours/assets/extra/own.js", "export default 1;")
    published = Assets([project.folder / "ours", bundled("templates")]).published()
    templates = "".join(file.read_text("utf-8") for file in bundled("templates").rglob("*.html"))
    assert {"runbook.js", "map.js"} <= set(re.findall(r"asset\('([\w.]+)'\)", templates)) <= set(published)
    assert published["extra/own.js"] == own
    assert not {"dom.js", "map/graph.js", "pack.js"} & set(published)
