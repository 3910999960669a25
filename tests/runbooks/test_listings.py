"""What stands in a block of shell and is no command."""

from types import SimpleNamespace

import pytest

from mkdocs_service_catalog.runbooks.files import runbook_of
from mkdocs_service_catalog.runbooks.runbook import Runbook
from mkdocs_service_catalog.runbooks.steps import Fenced, steps_of_fence
from tests.support import SHARED


def read(code):
    return [(step.command, step.expect) for step in steps_of_fence(code, ())]


def runbook(body):
    return runbook_of(SimpleNamespace(title="Case", body=body), is_in_docs=False)


LISTINGS = [
    "NAME     READY   STATUS\nhost     1/1     Running\ntill-0   0/1     Error",
    "NAME READY\ntill 1/1",
    "Filesystem   Size  Used\n/dev/sdb     20G   19G",
    "...\nlistenAddress: 0.0.0.0:9000\n...",
    "spec:\n  script: |\n    rm -rf /cache\n  ports:\n  - 80",
    '{\n  "ready": false\n}',
    '[{"zone": "north"}]',
    "E0102 10:00:01.1 1 sync.go:12] can't reach the store",
    "2031-01-02T10:00:01Z ready",
    'level=warn msg="slow disk"',
    "error: the server doesn't answer",
    'sum by (till) (\n  rate(sales_total{shop="a"}[5m])\n)\n/ scalar(tills)',
    'till_queue_length{shop="a"}',
    "workers = 4",
    "total 12\n-rw-r--r-- 1 till till 120 May  2 10:00 sales.log",
]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("listing", LISTINGS)
def test_output_without_a_prompt_is_what_to_expect(listing, gap):
    code = f"kubectl get tills{gap}{listing}{gap}tillctl drain --all"
    assert read(code) == [("kubectl get tills", listing), ("tillctl drain --all", "")]


@pytest.mark.parametrize("listing", LISTINGS)
def test_a_block_without_a_command_stays_a_block(listing):
    found = runbook(f"```bash\n# As seen\n{listing}\n```\n")
    assert found.steps == []
    assert listing in found.body


@pytest.mark.parametrize(
    "command",
    [
        *["tillctl  drain  north", "Rscript mend.R now", "INFO memory", "CLIENT  LIST", "7z x logs.7z", ": > app.log"],
        *["retry() { ls; }", "{\n  ls\n}", "(\n  cd app\n)", "[ -f a ]", '"$HOME/my tools/mend" now', "A=1 B=2"],
        *["mend_all_tills > log", "time=5 mend", "/opt/mend", "Get-Service -Name till", "cp a{,.old}", "2>log mend"],
    ],
)
def test_a_command_is_not_taken_for_output(command):
    assert read(f"ls\n{command}\nstate: ok\n\n{command}") == [("ls", ""), (command, "state: ok"), (command, "")]


def test_a_sentence_is_the_text_of_the_next_step():
    steps = steps_of_fence("ls\nThen restart the till:\n  tillctl restart\n\nAsk the shop's manager first.", ())
    assert [(step.text, step.command.strip()) for step in steps] == [
        ("", "ls"),
        ("Then restart the till:", "tillctl restart"),
        ("Ask the shop's manager first.", ""),
    ]


def test_a_heading_above_an_indented_command_is_no_setting():
    assert [(step.text, step.command) for step in steps_of_fence("Example:\n  ls -l", ())] == [("Example:", "  ls -l")]


def test_settings_above_a_command_keep_their_indents():
    assert [step.text for step in steps_of_fence("spec:\n  size: 2\nkubectl apply -f a", ())] == ["spec:\n  size: 2"]


@pytest.mark.parametrize("command", ["kubectl delete pods\n  --selector app=till", "kubectl patch cm a --patch\n'{}'"])
def test_a_command_that_is_wrapped_without_a_backslash_is_one_step(command):
    assert read(f"{command}\nls") == [(command, ""), ("ls", "")]


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        (
            "$ ssh node-1\n# sysctl vm.swappiness\nvm.swappiness = 60\n# tillctl status",
            [("ssh node-1", ""), ("sysctl vm.swappiness", "vm.swappiness = 60"), ("tillctl status", "")],
        ),
        ("$ ssh node-1\n# find the largest file\n# check logs\n$ ls", [("ssh node-1", ""), ("ls", "")]),
        ("$ ls\n# rm -r cache\n$ pwd", [("ls", ""), ("pwd", "")]),
        ("# chroot /host\n# tillctl status\nstate: ok", [("chroot /host", ""), ("tillctl status", "state: ok")]),
        ("# rm -r cache\ntillctl status", [("tillctl status", "")]),
    ],
)
def test_roots_prompt(code, steps):
    assert read(code) == steps


@pytest.mark.parametrize(
    ("code", "commands"),
    [
        ("tillctl drain --shop north", ["tillctl drain --shop north"]),
        ("./bin/mend north", ["./bin/mend north"]),
        ("$> tillctl status\nready", ["tillctl status"]),
        ("pass the option --force if it hangs", []),
        ("listen 8080", []),
    ],
)
def test_a_block_that_is_not_marked(code, commands):
    assert [step.command for step in runbook(f"```\n{code}\n```\n").steps] == commands


def test_a_command_in_a_comment_does_not_make_output_of_the_one_below():
    steps = steps_of_fence("# kubectx north\ntillctl drain --all", (), is_console=True)
    assert [step.command for step in steps] == ["tillctl drain --all"]


@pytest.mark.parametrize(
    ("text", "risk"),
    [
        ("See `curl http://a/healthz`.", "read"),
        ("Then `curl http://a/job/deploy/build`.", "unknown"),
        ("```sql\nDROP TABLE sales;\n```", "unknown"),
    ],
)
def test_code_in_the_text_counts_in_files_and_in_insights(text, risk):
    assert runbook(f"```sh\nls\n```\n\n{text}\n").risk == risk
    assert Runbook("Case", body=text, sources=[Fenced("ls", (), False)]).risk == risk


def test_each_step_has_its_own_line():
    assert [step.path for step in runbook("```sh\nexit\nexit\n```\n").steps] == [(2,), (3,)]


@pytest.mark.shared_data
@pytest.mark.parametrize(
    ("name", "programs"),
    [
        ("AlertmanagerClusterCrashlooping", ["kubectl"] * 2),
        ("KubeProxyDown", ["kubectl"] * 4),
        ("NodeFileDescriptorLimit", ["NODE_NAME='<value", "oc", "sysctl", "lsof"]),
    ],
)
def test_published_runbooks(name, programs):
    (file,) = (SHARED / "runbooks").rglob(f"{name}.md")
    assert [step.command.partition(" ")[0] for step in runbook(file.read_text("utf-8")).steps] == programs
