import json
import os
import re
import subprocess

import pytest

from tests.importers.repository import PLANTED, Repository, images, subject_of, values
from tests.support import SHARED, text_of


@pytest.fixture
def compose(project):
    return Repository(project, "compose", "compose.yaml")


FILES = {
    ".env": "TAG=1.10 # pinned\nexport REGISTRY=r.example\nFULL=${REGISTRY}/web\nRAW='$TAG'\nEMPTY=\nPASSED=on\n",
    "web.env": 'LEVEL=info\nMODE="from file"\n',
    "base/common.yaml": "services:\n  app: {image: base:1, env_file: own.env, environment: [KEPT=yes]}\n",
    "base/own.env": "OWN=1\n",
    "data/compose.yaml": "services:\n  db: {image: 'postgres:${PG}'}\n",
    "data/.env": "PG=17\n",
    "compose.yaml": """\
x-common: &common
  restart: always
  depends_on: [db]
include: [data/compose.yaml]
services:
  web:
    <<: *common
    image: ${FULL}:${TAG}
    env_file: [web.env]
    environment:
      MODE: inline
      PASSED:
      A: ${EMPTY:-${TAG}}|${EMPTY-x}|${TAG:+set}|$$HOME|$RAW
      GONE: "1"
    links: ["worker:jobs"]
  worker:
    extends: {file: base/common.yaml, service: app}
    environment: {DB_URL: "postgres://db/shop"}
    depends_on: {db: {condition: service_healthy}}
""",
    "live.yaml": """\
services:
  web:
    environment: {GONE: !reset null, LIVE: "yes"}
  worker:
    depends_on: !override []
""",
}


@pytest.mark.parametrize("files", ["compose.yaml", "compose.yaml,live.yaml"])
def test_it_agrees_with_composes_own_parser(compose, need, files):
    services = compose.run(FILES, "--show-variable=*", prod=files)
    command = [need("docker-compose"), *(f"--file={name}" for name in files.split(",")), "config", "--format=json"]
    output = subprocess.run(
        command, cwd=compose.folder, env={"PATH": os.defpath}, capture_output=True, check=True
    ).stdout
    theirs = {
        name: (
            [each["image"]],
            sorted(each.get("depends_on", [])),
            {k: v.replace("$$", "$") for k, v in each.get("environment", {}).items()},
        )
        for name, each in json.loads(output)["services"].items()
    }
    assert {name: (images(each), each.get("depends_on", []), values(each)) for name, each in services.items()} == theirs
    assert values(services["web"])["A"] == "1.10||set|$HOME|$TAG"


def test_nothing_of_the_importing_user_reaches_the_catalog(compose, monkeypatch):
    monkeypatch.setenv("TAG", PLANTED)
    web = {"image": "web:${TAG}", "environment": ["TAG", "B=${NEEDED:?set it}"], "env_file": ".env"}
    compose.write({"compose.yaml": {"services": {"web": web}}, ".env": f"TAG={PLANTED}\n", ".gitignore": ".env\n"})
    compose.project.commit()
    entry = compose.run({})["web"]
    assert (images(entry), values(entry)) == (["web:${TAG}"], {"B": "${NEEDED}"})
    assert entry["variables"][0]["sources"] == {"TAG": "the shell that runs Compose"}


def test_addresses_hostnames_and_first_response(compose):
    services = {
        "proxy": {"image": "nginx", "volumes": ["./nginx.conf:/etc/nginx/nginx.conf:ro"]},
        "web_app": {
            "image": "web",
            "environment": {
                "DB_HOST": "main",
                "API_URL": "http://orders.api",
                "OTEL_ENDPOINT": "http://collector:4318",
            },
            "labels": ["traefik.http.routers.web.rule=Host(`shop.example.com`)", "com.example.team=shop"],
        },
        "db": {"image": "postgres", "networks": {"default": {"aliases": ["main"]}}},
        "orders.api": {"image": "orders"},
        "collector": {"image": "collector", "environment": {"CHECK_ADDR": "watched:80"}},
        "watched": {"image": "a"},
    }
    entries = compose.run(
        {"compose.yaml": {"services": services}, "nginx.conf": "location / {\n proxy_pass http://web_app:80;\n}"}
    )
    used = {("web_app", name) for name in ("db", "orders.api", "collector")}
    assert compose.edges == used | {("proxy", "web_app"), ("collector", "watched")}
    assert [r.node for r in subject_of(compose.catalog).graph.used_by.nearest("watched")] == ["collector"]
    assert entries["web_app"]["owner"] == "shop"
    compose.project.build("--strict")
    text = text_of(compose.project.page("services/web_app"))
    assert "docker compose -f compose.yaml logs --tail=100 web_app" in text
    assert "shop.example.com" in text
    assert "kubectl" not in text
    assert "Custom types" not in text


def test_a_service_of_a_profile_is_off_until_that_is_on(compose):
    files = {"compose.yaml": {"services": {"web": {"image": "a"}, "debug": {"image": "b", "profiles": ["tools"]}}}}
    assert [entry.get("enabled") for entry in compose.run(files).values()] == [False, None]
    assert [entry.get("enabled") for entry in compose.run({}, "--profile=tools").values()] == [None, None]


def test_projects_side_by_side_keep_their_own_names(compose):
    project = {"services": {"web": {"image": "a", "environment": {"DB_HOST": "db"}}, "db": {"image": "b"}}}
    compose.run({"a/compose.yaml": project, "b/compose.yaml": project}, "--env=prod=b", prod="a")
    assert compose.edges == {("a-web", "a-db"), ("b-web", "b-db")}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"compose.yaml": "services:\n  a:\n    extends: a\n"}, "compose.yaml:3: error limit: This extends itself"),
        ({"compose.yaml": "include:\n  - compose.yaml\n"}, "compose.yaml:2: error limit: This includes itself"),
        ({"compose.yaml": "include:\n  - ../outside.yaml\n"}, "compose.yaml:2: error unreadable-file"),
        ({"compose.yaml": "services:\n  a: {extends: b}\n"}, 'compose.yaml:2: error wrong-type: a extends "b"'),
        ({"compose.yaml": "services:\n  a: nginx\n"}, "compose.yaml:2: error wrong-type"),
        ({".env": f"A=1\rB={PLANTED}\r".encode()}, ".env:1: error syntax: Its lines end in CR"),
        ({".env": f'A=1\n\nB="{PLANTED}\n'}, ".env:3: error syntax"),
    ],
)
def test_bad_input_leaves_the_earlier_catalog(compose, files, said):
    compose.run({"compose.yaml": {"services": {"web": {"image": "a"}}}})
    before = compose.catalog.read_bytes()
    result = compose.attempt(files)
    assert (result.status, compose.catalog.read_bytes(), PLANTED in result.err) == (1, before, False)
    assert said in result.err


@pytest.mark.shared_data
def test_the_opentelemetry_demo(compose):
    for files, expected in json.loads((SHARED / "compose/otel-demo.expected.json").read_text("utf-8")).items():
        assert compose.project.run("import", "compose", SHARED / "compose/otel-demo", f"--env=e={files}").status == 0
        services = json.loads(compose.catalog.read_text("utf-8"))["services"].items()
        assert {n: {"image": images(e)[0], "depends_on": e.get("depends_on", [])} for n, e in services} == expected


def test_files_that_were_never_added_to_git_are_not_read(project):
    project.write("compose.yaml", "name: shop\nservices: {web: {image: '${COMPOSE_PROJECT_NAME}:${TAG:-1}'}}")
    project.commit()
    project.write(".env", "TAG=mine")
    project.write("compose.override.yaml", "services: {debug: {image: mine}}")
    assert project.run("import", "auto").status == 0
    services = json.loads((project.folder / "service-catalog.json").read_text())["services"]
    assert {slug: images(entry) for slug, entry in services.items()} == {"web": ["shop:1"]}


def test_a_variable_that_never_closes_is_refused(compose):
    result = compose.attempt({"compose.yaml": "services:\n  web:\n    image: web:${TAG\n"})
    assert "compose.yaml:3: error syntax" in result.err


def test_the_commands_reach_the_project_that_env_names(compose, need):
    files = {
        ".env": "COMPOSE_FILE=deploy/compose.yaml\nTAG=2\nCOMPOSE_PROJECT_NAME=shop\n",
        "deploy/.env": "TAG=1\nIMAGE=web\n",
        "deploy/compose.yaml": "name: other\nservices: {web: {image: '${IMAGE}:${TAG}'}}",
    }
    assert images(compose.run(files, prod=".")["web"]) == ["web:2"]
    compose.project.build("--strict")
    flags = re.search(r"docker compose (.*?) ps --all", text_of(compose.project.page("services/web")))[1].split()
    command = [need("docker-compose"), *flags, "config", "--format=json"]
    theirs = json.loads(subprocess.check_output(command, cwd=compose.folder, env={"PATH": os.defpath}))
    assert (theirs["name"], theirs["services"]["web"]["image"]) == ("shop", "web:2")
    assert compose.project.run("import", "auto", "repo", "-o", compose.catalog.name).status == 0
    assert images(json.loads(compose.catalog.read_text())["services"]["web"]) == ["web:2"]


def test_of_two_usual_names_compose_takes_yml(compose):
    files = {f"docker-compose.{end}": {"services": {"web": {"image": end}}} for end in ("yaml", "yml")}
    assert images(compose.run(files, prod=".")["web"]) == ["yml"]


@pytest.mark.parametrize(("folder", "image"), [("My.Shop", "myshop"), (".", "${COMPOSE_PROJECT_NAME}")])
def test_a_project_is_named_after_its_folder_which_for_the_top_is_unknown(compose, folder, image):
    files = {f"{folder}/compose.yaml": {"services": {"web": {"image": "${COMPOSE_PROJECT_NAME:-app}"}}}}
    assert images(compose.run(files, prod=folder)["web"]) == [image]


def test_a_container_is_also_reached_by_its_numbered_name(compose):
    services = {"web": {"image": "a", "environment": {"DB_HOST": "shop-db-1"}}, "db": {"image": "b"}}
    compose.run({"shop/compose.yaml": {"services": services}}, prod="shop")
    assert compose.edges == {("web", "db")}


def test_a_profile_on_the_command_line_replaces_those_of_env(compose):
    services = {name: {"image": "a", "profiles": [name]} for name in "ab"}
    entries = compose.run({"compose.yaml": {"services": services}, ".env": "COMPOSE_PROFILES=a"}, "--profile=b")
    assert [slug for slug, entry in entries.items() if entry.get("enabled", True)] == ["b"]


def test_a_swarms_labels_give_hostnames_and_owners(compose):
    labels = ["traefik.http.routers.blog.rule=Host(`blog.example.org`)", "com.example.team=press"]
    entry = compose.run({"compose.yaml": {"services": {"blog": {"image": "a", "deploy": {"labels": labels}}}}})["blog"]
    assert entry["owner"] == "press"
    assert "blog.example.org" in json.dumps(entry["routing"])


def test_what_is_not_followed_is_said(compose):
    web = {
        "image": "web:${TAG:-1}",
        "extra_hosts": ["db:192.0.2.1"],
        "label_file": "gone.labels",
        "ports": ["10000-20000:10000-20000/udp"],
        "depends_on": {"db": {"condition": "service_started", "required": False}},
    }
    entry = compose.run({"compose.yaml": {"services": {"web": web, "db": {"image": "b"}}}, ".env.example": ""})["web"]
    said = " ".join(caveat["text"] for caveat in entry["caveats"])
    assert all(word in said for word in ("`TAG`", "`extra_hosts`", "`gone.labels` is not in Git", "starts without it"))
    assert "depends_on" not in entry
    assert entry["workloads"][0]["containers"][0]["ports"] == ["10000-20000/UDP (published on 10000-20000)"]


@pytest.mark.parametrize("text", ["${}", "${A/b/c}", "${A:1}"])
def test_a_variable_that_compose_refuses_is_refused(compose, text):
    files = {"compose.yaml": f"services:\n  web:\n    environment: {{A: '{text}'}}\n"}
    assert "compose.yaml:3: error syntax" in compose.attempt(files).err
    assert ".env:2: error syntax" in compose.attempt({".env": f"A=1\nB={text}\n"}).err


def test_the_source_is_the_file_that_first_names_the_service(compose):
    files = {
        "compose.yaml": {"services": {"web": {"image": "a", "label_file": "web.labels"}, "db": {"image": "b"}}},
        "compose.override.yaml": {"services": {"db": {"image": "c"}}},
        "web.labels": "traefik.http.routers.web.rule=Host(`shop.example.com`)\n",
    }
    entries = compose.run(files, prod=".")
    assert {entry["source"] for entry in entries.values()} == {"compose.yaml"}
    assert "shop.example.com" in json.dumps(entries["web"]["routing"])


TAGGED = {
    "compose.yaml": "services:\n  web: {image: 'web:1', environment: [OLD=1]}\n",
    "extra.yaml": "services:\n  extra: {image: 'extra:1'}\n",
}


@pytest.mark.parametrize("include", ["!reset [extra.yaml]", "[!reset extra.yaml]"])
def test_what_is_reset_in_a_list_is_dropped(compose, include):
    live = f"include: {include}\nservices:\n  web: {{environment: [!reset OLD=2, !reset NEW=3, KEPT=4]}}\n"
    services = compose.run(TAGGED | {"live.yaml": live}, prod="compose.yaml,live.yaml")
    assert {slug: values(entry) for slug, entry in services.items()} == {"web": {"OLD": "1", "KEPT": "4"}}


@pytest.mark.parametrize(
    ("live", "place"),
    [
        ("services:\n  web: {<<: !override {image: 'web:2'}}\n", "a merge key"),
        ("name: !reset other\nservices:\n  web: {}\n", "the project's `name`"),
    ],
)
def test_a_tag_that_is_not_followed_is_said(compose, live, place):
    (caveat,) = compose.run(TAGGED | {"live.yaml": live}, prod="compose.yaml,live.yaml")["web"]["caveats"]
    assert f"`live.yaml` has `!reset` or `!override` on {place}" in caveat["text"]
