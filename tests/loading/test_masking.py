"""Secrets both ways, through the commands that publish."""

import json

from tests.support import snapshot, text_of

SECRET = "Heron42xZ"


def runbook(*commands):
    return {"operations": [{"scenario": "Repair", "steps": [{"run": command} for command in commands]}]}


def findings(project):
    return [line for line in project.run("check").out.splitlines() if "secret-in-value" in line]


def published(project):
    project.build()
    assert project.run("export", "pages").status == 0
    files = snapshot(project.site) | snapshot(project.folder / "pages")
    assert "search/search_index.json" in files
    return b"".join(files.values()).decode(errors="replace")


def assert_found_and_masked(project, count):
    found = findings(project)
    assert len({line.split()[0] for line in found}) == len(found) == count
    assert "Heron" not in published(project) + json.dumps(found)


def test_secret_parameters(project):
    values = {
        "SMTPPASS": "%",
        "UPLOAD_TOKENS": "%",
        "CACHE_AUTH": "%",
        "TRACE_HEADERS": "authorization=Bearer %",
        "QUEUE": "amqp://ops@example.com:%@queue/main",
        "LEDGER": "Host=ledger; Pwd = %;",
    }
    values = {name: value.replace("%", f"{SECRET}{n}") for n, (name, value) in enumerate(values.items())}
    project.catalog({"till": {"prod": values}})
    assert_found_and_masked(project, len(values))


def test_secrets_in_commands(project):
    commands = [
        f"curl -H 'X-Auth-Token: {SECRET}' https://example.com",
        f"mongosh -u ops -p {SECRET}",
        f"podman login -u ops -p {SECRET} example.com",
        f"mysql -e \"ALTER USER ops IDENTIFIED BY '{SECRET}'\"",
    ]
    project.catalog({"till": {}})
    project.insights("till", runbook(*commands))
    assert_found_and_masked(project, len(commands))


def test_secrets_in_prose(project):
    lines = [f"- **Passphrase**: `{SECRET}`", f"- Sign in to it with `ops` / `{SECRET}`.", f"- API key: {SECRET}"]
    project.catalog({"till": {}})
    project.write("service-insights/till.yaml", "access: |\n" + "".join(f"  {line}\n" for line in lines))
    assert_found_and_masked(project, len(lines))


def test_harmless_values_are_shown(project):
    values = {
        "SECRET_HOST": "till.example.net",
        "SIGNING_KEY": "/keys/till.pem",
        "TOKEN_BURST": "250",
        "EVENT_KEY": "till.closed",
        "SMTP_PASSWORD": "op://till/smtp/password",
        "API_TOKEN": "$(TILL_TOKEN)",
    }
    project.catalog({"till": {"prod": values}})
    assert findings(project) == []
    output = published(project)
    assert [value for value in values.values() if value not in output] == []


def test_harmless_commands_stay_as_written(project):
    commands = [
        "docker exec mariadb cp -pv /etc/a /etc/b",
        "crane digest docker://till:2.1@sha256:0a1b2c3d4e",
        "kubectl create secret generic till --from-file=token=./Token2031.txt",
        "kubectl label secret till renew-token=2031-02-03",
    ]
    project.catalog({"till": {}})
    project.insights("till", runbook(*commands))
    assert findings(project) == []
    project.build()
    page = text_of(project.page("services/till"))
    assert [command for command in commands if command not in page] == []
