"""What an import must not read, lose, repeat or take for ever over."""

import json

import pytest

from mkdocs_service_catalog.importers.render.values import as_yaml
from tests.importers.flux.repository import ks, release, variables
from tests.importers.repository import DEPLOYMENT, PLANTED, Repository, chart, images, thing, values, workload
from tests.importers.test_argocd import URL, app

pytestmark = pytest.mark.usefixtures("programs")


@pytest.fixture
def programs(need):
    need("helm")
    need("kustomize")


@pytest.fixture
def compose(project):
    return Repository(project, "compose", "compose.yaml")


def argo(project, files, **settings):
    return Repository(project, "argocd", "apps").run(files, f"--own-source={URL}", **settings)


def padded(size):
    empty = len(as_yaml({"tag": "v9", "pad": ""}))
    return {"tag": "v9", "pad": "x" * (size - empty)}


def test_values_of_any_length_reach_helm(project):
    sizes = (4095, 4096, 8192)
    applications = [app(f"given{size}", "web", helm={"valuesObject": padded(size)}) for size in sizes]
    files = chart("web", {"a.yaml": DEPLOYMENT}) | chart("own", {"a.yaml": DEPLOYMENT}, as_yaml(padded(4096)))
    files |= chart("outer", {}) | chart("outer/charts/inner", {"a.yaml": DEPLOYMENT}, as_yaml(padded(4096)))
    services = argo(project, files | {"apps/a.yaml": [*applications, app("own"), app("outer")]})
    assert [images(entry) for entry in services.values()] == [["registry.example/app:v9"]] * 5


def test_what_git_ignores_is_no_part_of_a_chart(plain):
    reading = DEPLOYMENT + '            - {name: FILE, value: "x{{ .Files.Get "local.txt" }}"}\n'
    files = chart("k8s", {"a.yaml": reading, "local.yaml": workload(PLANTED)}, {"tag": PLANTED})
    files |= chart("k8s/charts/local", {"a.yaml": workload(f"{PLANTED}2")})
    files |= {"k8s/local.txt": PLANTED, ".gitignore": "local*\nvalues.yaml\n"}
    plain.write(files)
    plain.project.commit()
    [entry] = plain.run({}).values()
    assert (images(entry), values(entry)) == (["registry.example/app:0"], {"FILE": "x"})
    assert "local.yaml:1: note ignored-file" in plain.err


@pytest.mark.parametrize("how", ["ignored", "linked", "in .git"])
def test_no_way_leads_to_a_file_past_the_edge(project, how):
    ways = {
        "values": app("values", "chart", helm={"valueFiles": ["../private/values.yaml"]}),
        "glob": app("glob", "chart", helm={"valueFiles": ["../priv*/values.yaml"]}),
        "file": app("file", "chart", helm={"fileParameters": [{"name": "tag", "path": "../private/tag"}]}),
        "patch": app("patch", "base", kustomize={"patches": [{"path": "../private/a.yaml"}]}),
        **{name: app(name) for name in ("dependency", "resource", "generator", "inflated", "plugin", "template")},
    }
    patcher = thing("PatchTransformer", "p", api="builtin", path="../private/a.yaml")
    charts = [{"name": "chart", "valuesFile": "../private/values.yaml"}]
    files = {
        "apps/a.yaml": list(ways.values()),
        "base/kustomization.yaml": {"resources": ["a.yaml"]},
        "base/a.yaml": [workload("web")],
        "resource/kustomization.yaml": {"resources": ["../private/a.yaml"]},
        "generator/kustomization.yaml": {"configMapGenerator": [{"name": "a", "files": ["../private/tag"]}]},
        "inflated/kustomization.yaml": {"helmGlobals": {"chartHome": ".."}, "helmCharts": charts},
        "plugin/kustomization.yaml": {"resources": ["../base"], "transformers": ["deep/p.yaml"]},
        "plugin/deep/p.yaml": [patcher],
        **chart("chart", {"a.yaml": DEPLOYMENT}),
        **chart("template", {"b.yaml": ""}),
        **chart("dependency", {}, dependencies=[{"name": "db", "repository": "file://../private/db"}]),
    }
    repo = Repository(project, "argocd", "apps")
    repo.write(files | {".gitignore": "private\n" if how == "ignored" else ""})
    project.git("init", "-q", "repo")
    home = {"ignored": "private", "linked": "../outside", "in .git": ".git/private"}[how]
    private = {"a.yaml": [workload("web", image=PLANTED)], "values.yaml": {"tag": PLANTED}, "tag": PLANTED}
    private |= chart("db", {"a.yaml": workload(PLANTED)})
    repo.write({f"{home}/{name}": content for name, content in private.items()})
    if how != "ignored":
        (repo.folder / "private").symlink_to(home)
    (repo.folder / "template/templates/a.yaml").symlink_to("../../private/a.yaml")
    services = argo(project, {}, status=0 if how == "ignored" else 1)
    unseen = {slug for slug, entry in services.items() if entry.get("not_inspected")}
    assert unseen >= ways.keys() - {"dependency", "template"}
    assert not images(services["dependency"]) + images(services["template"])


def test_compose_reads_nothing_past_the_edge(compose):
    service = {"image": "web:${TAG:-1}", "env_file": ["local.env", "link.env"], "volumes": ["./local.conf:/a.conf"]}
    files = {"compose.yaml": {"include": ["local.yaml"], "services": {"web": service}}, ".gitignore": "local.*\n"}
    files |= {"local.yaml": {"services": {PLANTED: {"image": "a"}}}, "local.conf": f"http://{PLANTED}:80"}
    compose.write(files | dict.fromkeys(("local.env", "../outside.env"), f"TAG={PLANTED}\n"))
    for name in (".env", "link.env"):
        (compose.folder / name).symlink_to("../outside.env")
    compose.project.commit()
    assert [images(entry) for entry in compose.run({}).values()] == [["web:1"]]


def test_compose_files_that_each_include_and_extend_the_next_twice(compose):
    files = {"f40.yaml": {"services": {"a40": {"image": "web:1"}}}, "compose.yaml": {"include": ["f0.yaml"]}}
    for n in range(40):
        extending = {"extends": {"file": f"f{n + 1}.yaml", "service": f"a{n + 1}"}}
        files[f"f{n}.yaml"] = {"include": [f"f{n + 1}.yaml"] * 2, "services": {f"a{n}": extending, f"b{n}": extending}}
    services = compose.run(files)
    assert (len(services), images(services["b0"])) == (81, ["web:1"])


def test_includes_that_all_differ_are_refused(compose):
    files = {"f30.yaml": {"services": {"web": {"image": "web:1"}}}, "compose.yaml": {"include": ["f0.yaml"]}}
    for n in range(30):
        files[f"f{n}.yaml"] = {"include": [{"path": f"f{n + 1}.yaml", "env_file": f"{side}{n}.env"} for side in "ab"]}
        files |= {f"{side}{n}.env": f"V{n}={side}\n" for side in "ab"}
    assert "limit of 2,000 includes" in compose.attempt(files).err


def test_charts_and_patterns_that_multiply_are_refused(project):
    files = chart("c9", {}) | {"plain/a.yaml": [workload("web")]}
    for n in range(9):
        aliases = [{"name": f"c{n + 1}", "alias": alias, "repository": f"file://../c{n + 1}"} for alias in "abcdefgh"]
        files |= chart(f"c{n}", {}, dependencies=aliases)
    services = argo(project, files | {"apps/a.yaml": [app("c0"), app("plain", directory={"include": "{a,b}" * 40})]})
    assert "limit of 500 subcharts" in services["c0"]["not_inspected"]
    assert "limit of 1,000 alternatives" in services["plain"]["not_inspected"]


def test_applications_that_each_apply_the_next_twice(project):
    files = {f"l{n}/a.yaml": [app(f"{side}{n}", f"l{n + 1}") for side in "ab"] for n in range(30)}
    services = argo(project, files | {"apps/a.yaml": [app("top", "l0")], "l30/a.yaml": [workload("web")]})
    assert len(services) == 61


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a: 1\n\tb: 2\n", "other.yaml:2: note not-inspected: This file is skipped"),
        ("---\n---\nkind: Service\nmetadata: {name: a}\n", "other.yaml:3: note not-inspected: This object has no apiV"),
        ("apiVersion: v1\nkind: Service\nmetadata: {nmae: a}\n", "This object has no metadata.name"),
    ],
)
def test_what_is_skipped_is_said(plain, content, said):
    assert list(plain.run({"k8s/a.yaml": [workload("web")], "k8s/other.yaml": content})) == ["web"]
    assert said in plain.err


def test_values_that_are_no_mapping(plain):
    result = plain.attempt(chart("k8s", {"a.yaml": DEPLOYMENT}) | {"v.yaml": "# a\ntag:v9\n"}, "--values=prod=v.yaml")
    assert (result.status, "v.yaml:2: error wrong-type" in result.err) == (1, True)


def test_a_part_of_an_entry_that_gives_nothing_is_said(project):
    files = {"apps/a.yaml": [app("web")], "web/a.yaml": [workload("web")], "apps/b/kustomization.yaml": "bases: [x]"}
    repo = Repository(project, "argocd", "apps")
    repo.run(files, f"--own-source={URL}")
    assert "apps/b/kustomization.yaml:1: note not-inspected: Applications of prod may be missing" in repo.err


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".env": "A=1\nCOMPOSE_FILE=compose.yaml:gone.yaml\n"}, ".env:2: error unreadable-file: COMPOSE_FILE names"),
        ({"compose.yaml": "services:\n  web:\n    command: echo 'a\n"}, "compose.yaml:3: error syntax: A quote"),
    ],
)
def test_compose_input_that_cannot_be_read(compose, files, said):
    result = compose.attempt({"compose.yaml": {"services": {"web": {"image": "a"}}}} | files, prod=".")
    assert (result.status, said in result.err) == (1, True)


def test_errors_say_where_and_why_but_quote_no_value(project):
    templates = {
        "failing": ('{{ fail (printf "bad %s" .Values.word) }}', "failing/templates/a.yaml:1: it refuses its values"),
        "required": ('{{ required "Set db.host" .Values.no }}', "required/templates/a.yaml:1: Set db.host."),
        "absent": ("\n{{ .Values.db.host }}", "absent/templates/a.yaml:2: <.Values.db.host>: nil pointer"),
        "ranging": ("{{ range .Values.word }}{{ end }}", "range can't iterate"),
        "parsing": ("{{ mustToDate `2006` .Values.word }}", "error calling mustToDate"),
        "aliased": ("a: *{{ .Values.word }}", "unknown anchor"),
    }
    operation = [{"op": "test", "path": "/metadata/name", "value": PLANTED}]
    kustomizations = {
        "literal": ({"configMapGenerator": [{"name": "a", "literals": [PLANTED]}]}, "invalid literal source"),
        "file": ({"secretGenerator": [{"name": "a", "files": [f"KEY={PLANTED}"]}]}, "the file for KEY in file/kus"),
        "remote": ({"resources": [f"oci://me:{PLANTED}@registry.invalid/a?key={PLANTED}"]}, "registry.invalid/a"),
        "patch": ({"patches": [{"patch": f"password {PLANTED}"}]}, "unable to parse SM or JSON patch"),
        "tested": ({"patches": [{"patch": json.dumps(operation), "target": {"name": "web"}}]}, "testing value"),
        "typo": ({"resourcse": [PLANTED]}, 'unknown field "resourcse"'),
        "twice": ({"bases": ["../web/a.yaml"]}, "already registered id: Deployment.v1.apps/web.shop"),
    }
    files = {"apps/a.yaml": list(map(app, templates | kustomizations)), "web/a.yaml": [workload("web")]}
    for name, (text, _) in templates.items():
        files |= chart(name, {"a.yaml": text}, {"word": PLANTED})
    for name, (settings, _) in kustomizations.items():
        files[f"{name}/kustomization.yaml"] = {"resources": ["../web/a.yaml"]} | settings
    services = argo(project, files, status=1)
    for name, (_, said) in (templates | kustomizations).items():
        assert said in services[name]["not_inspected"]


def test_a_default_that_the_cluster_may_override_is_said(project):
    files = {"apps/web/a.yaml": [workload("web", image="web:${TAG:=1}")]}
    for sources, is_said in ((["Secret/outside"], True), ([], False)):
        files["cluster/a.yaml"] = [ks("web", postBuild=variables(*sources, A="1"))]
        assert (
            "may override the default: `TAG` (default `1`)" in str(Repository(project).run(files)["web"])
        ) == is_said


def test_a_bad_substitution_is_not_quoted(project):
    files = {
        "cluster/a.yaml": [ks("web", postBuild=variables(A="1"))],
        "apps/web/a.yaml": [release("web", values={"password": f"${{a!{PLANTED}}}"})],
    }
    assert "${a!…} as a bad substitution" in str(Repository(project).run(files)["web"]["caveats"])
