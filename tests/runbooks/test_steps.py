import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from mkdocs_service_catalog.model.insights import WrittenStep
from mkdocs_service_catalog.runbooks.commands import analyse
from mkdocs_service_catalog.runbooks.steps import steps_of_fence, steps_of_list
from tests.support import text_of


def split(*items):
    return [(step.text, step.command, step.expect) for step in steps_of_list(items, ())]


@pytest.mark.parametrize(
    "lines",
    [
        ["kubectl get pods \\", "  -n shop \\", "  -o wide"],
        ["kubectl delete pods \\ ", "  -l app=cart"],
        ["cat <<EOF", "run: |", "  cat <<EOF", "  EOF", "  reboot", "EOF"],
        ["kubectl get pods |", "  grep cart"],
        ["kubectl apply -f - <<'EOF'", "# not a comment", "kind: Pod", "", "EOF"],
        ["for pod in a b; do", "  # inside", "  kubectl logs $pod", "done"],
        ["if true; then", "echo <pod-name>", "fi"],
        ["psql -c 'select 1", "from t'"],
        ["case $x in", "a) echo a;;", "esac"],
    ],
)
def test_a_construct_over_several_items_is_one_step(lines):
    assert split("ls", *lines, "pwd") == [("", "ls", ""), ("", "\n".join(lines), ""), ("", "pwd", "")]
    assert split("\n".join(lines) + "\n") == [("", "\n".join(lines), "")]


def test_comments_become_the_text_of_the_next_step():
    assert split("# Look", "# closely", "ls", "# Expected: two files", "# Then call the owner") == [
        ("Look\nclosely", "ls", "two files"),
        ("Then call the owner", "", ""),
    ]
    assert split("# Look", WrittenStep(run="ls", expect="x")) == [("Look", "ls", "x")]


def test_a_command_that_never_parses_is_kept_whole_and_swallows_no_other():
    assert split("echo 'open", "ls") == [("", "echo 'open", ""), ("", "ls", "")]
    assert split("for x in a; do\n  rm $x", "ls") == [("", "for x in a; do\n  rm $x", ""), ("", "ls", "")]


def test_a_terminal_session_loses_its_prompts_and_keeps_its_output():
    steps = steps_of_fence("$ kubectl get pods \\\n> -n shop\nNAME\ncart-0\n$ ls\n", ())
    assert [(s.command, s.expect) for s in steps] == [("kubectl get pods \\\n-n shop", "NAME\ncart-0"), ("ls", "")]


@given(st.lists(st.sampled_from(["a", " ", "'", '"', "<x>", "<", "&", "|", "$(", ")", "é", "\\\n", "#", "-f", "$v"])))
def test_highlighting_leaves_the_text_as_it_is(parts):
    command = "".join(parts)
    (found,) = analyse([(command, ())]).values()
    assert BeautifulSoup(f"<pre>.{found.html}</pre>", "html.parser").get_text() == f".{command}"


def test_both_forms_render_with_anchors_of_their_own(project):
    project.catalog({"new": {}, "old": {}})
    twins = [{"scenario": "Overview", "steps": "ls"}, {"scenario": "Disk full"}, {"scenario": "x", "id": "disk-full"}]
    project.insights("new", {"operations": twins})
    resolution = "1. Look:\n\n    ```bash\n    df -h \\\n      /data\n    ```\n\n2. Set:\n\n```yaml\na: b\n```\n"
    trouble = {"symptom": "It `hangs`", "cause": "A lock", "resolution": resolution, "adr_refs": "ADR-7"}
    project.insights("old", {"operations": {"verification": "```sh\nls\n```", "troubleshooting": [trouble]}})
    project.build("--strict")
    anchors = [heading["id"] for heading in project.page("services/new").select(".sc-runbook h3")]
    assert anchors[:3] == ["overview-2", "disk-full-2", "disk-full"]
    old = project.page("services/old")
    assert [code.get_text() for code in old.select(".sc-step pre code")] == ["ls", "df -h \\\n  /data"]
    assert all(text in text_of(old) for text in ("It hangs", "A lock", "a: b", "ADR-7"))


def test_an_indented_script_is_copied_so_that_its_heredoc_ends():
    steps = steps_of_fence("  #!/bin/bash\n  cat <<EOF\n    a\n  EOF\n  ls\n", ())
    assert [(step.text, step.command) for step in steps] == [("", "cat <<EOF\n  a\nEOF"), ("", "ls")]


def test_a_fence_becomes_steps_wherever_it_stands(project):
    bodies = [
        "> Look:\n> ```bash\n> ls\n>\n> pwd\n> ```\n> Done.",
        "- ```bash\n  ls\n  ```\n\nThen:\n\n```sh\npwd\n```",
        "!!! note\n    ```bash\n    ls\n    pwd\n    ```",
        "Look:\n\n     ```bash\n     ls\n     pwd\n     ```",
        "```bash\r\nls\r\npwd\r\n````\r\n",
    ]
    project.catalog({"old": {}})
    project.insights("old", {"operations": {"common_operations": [{"title": "T", "body": body} for body in bodies]}})
    project.build("--strict")
    page = project.page("services/old")
    assert [code.get_text() for code in page.select(".sc-step pre code")] == ["ls", "pwd"] * len(bodies)
    assert not page.select("pre .sc-step")
