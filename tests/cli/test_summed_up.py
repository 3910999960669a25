from mkdocs_service_catalog.cli.output import summed_up
from mkdocs_service_catalog.diagnostics import Diagnostic, Location


def test_only_many_notes_of_one_code_are_summed_up(tmp_path):
    def many(severity, code, count):
        return [Diagnostic(severity, code, Location(tmp_path, n), f"s{n} lacks it.", (f"s{n}",)) for n in range(count)]

    kept = [
        *many("warning", "no-owner", 9),
        *many("error", "syntax", 9),
        *many("note", "missing-path", 5),
        *many("note", "proposed-rule", 9),
    ]
    *single, summary = summed_up([*many("note", "no-owner", 9), *kept])
    assert single == kept
    assert summary.message == "s0 lacks it. (8 more like this, for s1, s2, s3, s4, s5 and 3 others. --all lists each.)"


def test_check_sums_up_only_its_text_and_asks_nothing_of_a_unit_that_runs_nothing(project):
    roles = {"origin": "Kustomization/flux-system/roles", "digests": {"Role/shop/reader": "0"}}
    project.catalog({name: {} for name in "abcdef"} | {"roles": roles})
    short, whole = project.run("check"), project.run("check", "--all")
    assert (len(short.out.splitlines()), len(whole.out.splitlines())) == (2, 12)
    assert short.err == whole.err == "12 notes.\n"
    assert project.run("check", "--format", "json").out.count('"code"') == 12
