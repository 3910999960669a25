"""A HelmRelease, as helm-controller would install it."""

import io
import json
import random
import subprocess
import tarfile

import pytest
import yaml

from tests.importers.flux.repository import PLANTED, config, ks, release, source, thing, variables
from tests.importers.repository import DEPLOYMENT, chart, images, values

HERE = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
CRD = thing(
    "CustomResourceDefinition",
    "widgets.shop.io",
    api="apiextensions.k8s.io/v1",
    spec={"group": "shop.io", "names": {"kind": "Widget"}, "versions": [{"name": "v1", "served": True}]},
)


@pytest.fixture(autouse=True)
def helm(need):
    need("helm")


def local(name="web", path="./charts/app", files=(), **spec):
    return release(name, chart={"spec": {"chart": path, "sourceRef": HERE, "valuesFiles": list(files)}}, **spec)


def taken(name, path=None, kind="ConfigMap", **more):
    return {"kind": kind, "name": name} | ({"valuesKey": "v", "targetPath": path} if path else {}) | more


def installed(repo, *objects, template=DEPLOYMENT, defaults=None, more=None, **spec):
    files = chart("charts/app", {"app.yaml": template}, defaults or {"tag": "default"}) | (more or {})
    return repo.run(files | {"cluster/ks.yaml": [ks("web", **spec)], "apps/web/all.yaml": list(objects)})["web"]


def caveats(entry):
    return " ".join(caveat["text"] for caveat in entry.get("caveats", []))


@pytest.mark.parametrize(
    ("references", "inline", "expected"),
    [
        ([taken("path", "env.A"), taken("file")], {}, "file"),
        ([taken("file"), taken("path", "env.A")], {}, "path"),
        ([taken("path", "env.A")], {"env": {"A": "inline"}}, "path"),
        ([taken("file"), taken("path", "env.A")], {"env": {"A": "inline"}}, "inline"),
        ([taken("path", "env.A"), taken("path", "env.A", valuesKey="absent", optional=True)], {}, "path"),
    ],
)
def test_which_value_wins(repo, references, inline, expected):
    held = [config("path", "apps", v="path"), config("file", "apps", **{"values.yaml": "env: {A: file}"})]
    assert values(installed(repo, local(valuesFrom=references, values=inline), *held)) == {"A": expected}


@pytest.mark.parametrize("declared", [[], [thing("Secret", "s", "apps", stringData={"v": PLANTED})]])
def test_what_a_secret_sets_is_unknown(repo, declared):
    entry = installed(repo, local(valuesFrom=[taken("s", "tag", "Secret")]), *declared)
    assert images(entry) == ["registry.example/app:${FROM_SECRET}"]
    assert "The Secret s gives its value tag" in caveats(entry)


@pytest.mark.parametrize(
    "expression", [".Values.replicas | int", "ternary .Values.replicas 1 (gt (add1f .Values.replicas) 1.5)"]
)
def test_what_a_template_makes_of_an_unknown_value_is_unknown(repo, expression):
    template = DEPLOYMENT.replace(".Values.replicas | default 1", expression)
    entry = installed(repo, local(valuesFrom=[taken("s", "replicas", "Secret")]), template=template)
    assert entry["workloads"][0]["replicas"] == "${UNKNOWN}"
    assert images(entry) == ["registry.example/app:default"]


def test_a_template_that_takes_only_a_number(repo):
    template = DEPLOYMENT.replace(".Values.replicas | default 1", "ternary .Values.replicas 1 (gt .Values.replicas 1)")
    entry = installed(repo, local(valuesFrom=[taken("s", "replicas", "Secret")]), template=template)
    assert entry["workloads"][0]["replicas"] == "${UNKNOWN}"


def test_a_file_of_values_that_was_not_read_leaves_no_default_standing(repo):
    own = local(valuesFrom=[taken("s", kind="Secret", optional=True)], values={"env": {"A": "inline"}})
    entry = installed(repo, own, defaults={"tag": "", "replicas": 2, "env": {"A": "chart", "B": "chart"}})
    assert images(entry) == ["registry.example/app:${FROM_SECRET}"]
    assert (entry["workloads"][0]["name"], entry["workloads"][0]["replicas"]) == ("web", "${FROM_SECRET}")
    assert values(entry) == {"A": "inline", "B": "${FROM_SECRET}"}


def test_a_long_name_is_cut_and_gets_a_digest(repo):
    space = "payments-platform-production"
    entry = installed(repo, local("notification-dispatcher-worker", targetNamespace=space))
    assert entry["workloads"][0]["name"] == f"{space}-notificatio-370ed12345b2"


def test_a_variable_that_gives_no_is_false(repo):
    template = DEPLOYMENT.replace('.Values.tag | default "0"', "kindOf .Values.a }}-{{ kindOf .Values.b")
    own = local(values={"a": "${A}", "b": "no"})
    assert images(installed(repo, own, template=template, postBuild=variables(A="no"))) == [
        "registry.example/app:bool-string"
    ]


@pytest.mark.parametrize(
    ("spec", "has_crd", "has_hook"),
    [
        ({}, True, True),
        ({"install": {"crds": "Skip", "disableHooks": True}, "upgrade": {"disableHooks": True}}, False, False),
        ({"install": {"skipCRDs": True, "disableHooks": True}, "upgrade": {"crds": "Create"}}, True, True),
    ],
)
def test_crds_and_hooks(repo, spec, has_crd, has_hook):
    hook = thing("Job", "migrate", api="batch/v1", annotations={"helm.sh/hook": "pre-install,pre-upgrade"}, spec={})
    entry = installed(repo, local(**spec), more={"charts/app/crds/a.yaml": CRD, "charts/app/templates/job.yaml": hook})
    assert ("crds" in entry, "migrate" in str(entry["workloads"])) == (has_crd, has_hook)


def test_a_chart_sees_the_types_that_git_defines(repo):
    template = DEPLOYMENT.replace('.Values.tag | default "0"', '.Capabilities.APIVersions.Has "shop.io/v1/Widget"')
    assert images(installed(repo, local(), CRD, template=template)) == ["registry.example/app:true"]


def test_values_files_are_inside_a_packed_chart(repo):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in (chart("app", {"app.yaml": DEPLOYMENT}) | {"app/live.yaml": {"tag": "live"}}).items():
            member, data = (
                tarfile.TarInfo(name),
                (content if isinstance(content, str) else json.dumps(content)).encode(),
            )
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    entry = installed(repo, local(path="app.tgz", files=["live.yaml"]), more={"app.tgz": packed.getvalue()})
    assert images(entry) == ["registry.example/app:live"]


SCALARS = ["20260914", "1.10", "no", "'no'", "0755", "1e3", "true", "False", "text", "null", "[1, b]", "{k: 1}", "''"]
SET = ["20260914", "007", "True", "null", "{a,2}", "1.10", "a\\,b", "no", "'12'", '"x"']
DUMP = "toJson .Values | print (.Values.a | toString) (.Values.b | toString) (.Values.c | toString) | sha1sum"


def test_values_reach_the_chart_as_they_do_by_helms_own_files_and_flags(repo, tmp_path):
    """Where the paths come last and name no inline value, helm-controller's order is that of `helm template`."""
    chance, objects, commands = random.Random(19), [], {}

    def layer(keys):
        chosen = chance.sample(keys, 2)
        return "".join(f"{k}: {{x: {chance.choice(SCALARS)}, {k}: {chance.choice(SCALARS)}}}\n" for k in chosen)

    for name in (f"r{number}" for number in range(12)):
        texts = [layer("abc") for _ in range(chance.randint(0, 2))]
        paths = {f"{chance.choice('abc')}.{key}": chance.choice(SET) for key in chance.sample(["x", "p", "q[1]"], 2)}
        inline = {chance.choice("abc"): {"own": chance.choice([20260914, 1.5, "no", "1", False, None, [1]])}}
        data = {f"f{i}": text for i, text in enumerate(texts)} | {f"p{i}": v for i, v in enumerate(paths.values())}
        references = [taken(name, valuesKey=f"f{i}") for i in range(len(texts))]
        references += [taken(name, path, valuesKey=f"p{i}") for i, path in enumerate(paths)]
        objects += [config(name, "apps", **data), local(name, valuesFrom=references, values=inline)]
        commands[name] = []
        for index, text in enumerate([*texts, json.dumps(inline)]):
            (tmp_path / f"{name}-{index}.yaml").write_text(text)
            commands[name].append(f"--values={tmp_path / f'{name}-{index}.yaml'}")
        for path, text in paths.items():
            commands[name].append(f"--set-string={path}={text[1:-1]}" if text[0] in "'\"" else f"--set={path}={text}")
    template = DEPLOYMENT.replace('.Values.tag | default "0"', f"{DUMP} | trunc 7")
    installed(repo, *objects, template=template, defaults={"a": {"x": 1, "own": 2}, "b": {"b": "default"}})
    services = json.loads(repo.catalog.read_text())["services"]
    for name, flags in commands.items():
        run = subprocess.run(
            ["helm", "template", name, repo.folder / "charts/app", *flags], capture_output=True, check=True
        )
        [container] = yaml.safe_load(run.stdout)["spec"]["template"]["spec"]["containers"]
        assert images(services[name]) == [container["image"]], flags
    assert len({image for name in commands for image in images(services[name])}) == len(commands)


@pytest.mark.parametrize(("literal", "expected"), [(True, "{a,b}"), (False, "[a b]")])
def test_a_literal_value_is_not_parsed(repo, literal, expected):
    held = local(valuesFrom=[taken("list", "env.A", literal=literal)])
    files = chart("charts/app", {"app.yaml": DEPLOYMENT}) | {"cluster/ks.yaml": [ks("web")]}
    files["apps/web/all.yaml"] = [held, config("list", "apps", v="{a,b}")]
    assert values(repo.run(files, "--show-variable=A")["web"]) == {"A": expected}


def test_common_metadata_marks_what_the_chart_makes(repo):
    key, rules = "kubernetes.io/ingress.class", [{"host": "web.example.com"}]
    ingress = thing("Ingress", "web", api="networking.k8s.io/v1", annotations={key: "own"}, spec={"rules": rules})
    entry = installed(repo, local(commonMetadata={"annotations": {key: "common"}}), template=yaml.safe_dump(ingress))
    assert [route["class"] for route in entry["routing"]["routes"]] == ["common"]


def test_a_chart_that_is_published_from_this_repository_is_rendered(repo):
    def asking(name, version, chart="app"):
        each = release(name, version, values={"tag": "given"})
        each["spec"]["chart"]["spec"]["chart"] = chart
        return each

    files = chart("charts/app", {"app.yaml": DEPLOYMENT}) | chart("charts/bad", {"a.yaml": '{{ include "lib" . }}'})
    releases = [asking("same", "0.1.0"), asking("older", "0.0.9"), asking("any", "*"), asking("bad", "0.1.0", "bad")]
    files["cluster/ks.yaml"] = [ks("web-sync", "./web"), source("HelmRepository", "charts", "https://charts.example")]
    files["cluster/releases.yaml"] = releases
    services = repo.run(files | {"web/a.yaml": release("web")})
    rendered = {slug for slug, entry in services.items() if images(entry) == ["registry.example/app:given"]}
    assert rendered == {"same"}
    assert "read from charts/app, which is app 0.1.0" in caveats(services["same"])
    assert "could not stand for it" in caveats(services["bad"])
    assert "not_inspected" not in services["bad"]
    assert services["web"]["formerly"] == ["web-sync"]


def test_no_download_is_proposed_for_a_chart_of_this_repository(repo):
    said = repo.attempt({"cluster/ks.yaml": [ks("web")], "apps/web/all.yaml": [local()]}).err
    assert "is not in the repository" in said
    assert "--pull-charts" not in said
