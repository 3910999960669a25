import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_service_catalog.runbooks.invocations import invocations
from mkdocs_service_catalog.runbooks.pipelines import plain_calls
from mkdocs_service_catalog.runbooks.risk import structure
from mkdocs_service_catalog.runbooks.shell import parse
from mkdocs_service_catalog.site import highlight

WORDS = [
    *"get delete -n --a=b <pod> *.log ' $x | >f é exec -- sh -c --context=x = == 12 flux -- rm".split(),
    *("'x | y'", "a'b c'\"d\"", "| grep", "| done", "| sh", "| xargs kubectl", "'rm x'", '""', "'{-a,b}'", "'<a>'"),
]


def test_a_plain_pipeline_is_split_and_all_else_is_left():
    calls = plain_calls("kubectl logs x | grep 'a b'")
    assert [[word.text for word in call.words] for call in calls] == [["kubectl", "logs", "x"], ["grep", "a b"]]
    others = ("for x in a", "ls |", "echo $(id)", "A=1 ls", "ls <dir>", 'echo "`id`"', "ls > f", "ls; ls")
    assert [plain_calls(command) for command in others] == [None] * len(others)


def joined(html):
    """The parser gives the marks of a double quote spans of their own."""
    return re.sub(
        r'(<span class="sh-s">[^<]*)(?:</span><span class="sh-s">([^<]*))+',
        lambda m: re.sub("</span><[^>]*>", "", m[0]),
        html,
    )


@settings(max_examples=1500)
@given(st.sampled_from(["kubectl", "echo", "helm", "psql"]), st.lists(st.sampled_from(WORDS), max_size=6))
def test_the_shortcut_agrees_with_the_parser(program, words):
    command = " ".join([program, *words])
    if (calls := plain_calls(command)) is None:
        return
    assert parse(command).is_whole
    assert [call.words for call in calls] == [call.words for call in invocations(parse(command))]
    quick = structure.risk_of_script(command), highlight.command_html.__wrapped__(command)
    with pytest.MonkeyPatch.context() as patch:
        for module in (structure, highlight):
            patch.setattr(module, "plain_calls", lambda _: None)
        risk, (html, bare, problem) = structure.risk_of_script(command), highlight.command_html.__wrapped__(command)
    assert (quick[0], joined(str(quick[1][0])), *quick[1][1:]) == (risk, joined(str(html)), bare, problem)
