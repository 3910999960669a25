"""Each field of an Application or an ApplicationSet is followed as Argo CD follows it, or gets a caveat."""

import pytest

from tests.importers.repository import DEPLOYMENT, PLANTED, chart, images, thing, values, workload
from tests.importers.test_argocd import API, Argo, app, appset, git, listed, names, spec
from tests.support import text_of

WEB = chart("web", {"d.yaml": DEPLOYMENT})
PLAIN = {"web/d.yaml": workload("web", None)}
KUSTOMIZED = PLAIN | {"web/kustomization.yaml": {"resources": ["d.yaml"]}}


@pytest.fixture
def argo(project, need):
    need("kustomize")
    need("helm")
    return Argo(project, "argocd", "apps")


def caveats(entry):
    return [each["text"] for each in entry.get("caveats", [])]


def parameters(**given):
    return [{"name": name, "value": value} for name, value in given.items()]


def tags(services):
    return {slug: [image.rpartition(":")[2] for image in images(entry)] for slug, entry in services.items()}


def test_parameters_are_expanded_and_then_typed_by_helm(argo):
    given = {
        "env.FOLDER": "$ARGOCD_APP_SOURCE_PATH-${ARGOCD_APP_SOURCE_TARGET_REVISION}",
        "env.FEE": "$$7",
        "env.GONE": "a${HOME}b$9",
        "env.LIST": "x,y\\,z",
        "env.COMMIT": "$ARGOCD_APP_REVISION_SHORT",
    }
    helm = {"parameters": parameters(tag="20270102", extra="False", **given)}
    extra = {
        "web/templates/x.yaml": "{{ if .Values.extra }}" + DEPLOYMENT.replace("name: {{", "name: x{{", 1) + "{{ end }}"
    }
    web = argo.run(WEB | extra | {"apps/a.yaml": app("web", helm=helm)}, "--show-variable=*")["web"]
    assert images(web) == ["registry.example/app:20270102"]
    assert values(web) == {
        "FOLDER": "web-HEAD",
        "FEE": "$7",
        "GONE": "ab",
        "LIST": "x,y,z",
        "COMMIT": "${ARGOCD_APP_REVISION_SHORT}",
    }


def test_a_file_parameter_reads_no_file_but_its_own(argo, project):
    project.write("outside.txt", PLANTED)
    files = {"good": "tag", "bad": f"tag={project.folder}/outside.txt,other"}
    apps = [app(k, "web", helm={"fileParameters": [{"name": name, "path": "tag.txt"}]}) for k, name in files.items()]
    services = argo.run(WEB | {"web/tag.txt": "1.10", "apps/a.yaml": apps})
    assert tags(services) == {"good": ["1.10"], "bad": []}
    assert "not one key" in services["bad"]["not_inspected"]


def test_what_helm_refuses_is_told_without_the_values(argo):
    helms = {
        "flag": {"parameters": parameters(**{f"a[{PLANTED}]": PLANTED})},
        "long": {"parameters": parameters(a="x" * 200_000)},
        "file": {"valueFiles": ["bad.yaml"]},
    }
    apps = [app(name, "web", helm=helm) for name, helm in helms.items()]
    services = argo.run(WEB | {"web/bad.yaml": f"a: 1\nb: *{PLANTED}\n", "apps/a.yaml": apps})
    assert services["flag"]["not_inspected"].startswith("helm cannot render its chart")
    assert "limit of 100,000 bytes" in services["long"]["not_inspected"]
    assert services["file"]["not_inspected"] == "Line 2 of web/bad.yaml is no valid YAML."


def test_chance_is_taken_out_of_files_and_flags(argo):
    text = 'env:\n  A: "{{ printf \\"%s%s\\" (randAlpha 5) \\"x\\" }}"\n  B: |-\n    {{ randAlpha 5 }}\n  C: kept\n'
    helm = {"valueFiles": ["more.yaml"], "parameters": parameters(**{"env.D": "x{{ uuidv4 }}"})}
    web = argo.run(WEB | {"web/more.yaml": text, "apps/a.yaml": app("web", helm=helm)}, "--show-variable=*")["web"]
    assert values(web) == {"A": "generatedx", "B": "generated", "C": "kept", "D": "xgenerated"}


def test_helm_is_told_of_the_cluster_and_the_page_says_where_it_is_not(argo):
    gated = '{{ if .Capabilities.APIVersions.Has "example.org/v1" }}' + DEPLOYMENT + "{{ end }}"
    crd = thing("CustomResourceDefinition", "pots.example.org", api="apiextensions.k8s.io/v1")
    crd["spec"] = {"group": "example.org", "names": {"kind": "Pot", "plural": "pots"}, "versions": [{"name": "v1"}]}
    told = {"kubeVersion": "v1.27.3+k3s1", "apiVersions": ["example.org/v1"], "skipCrds": True, "namespace": "other"}
    told["valuesObject"] = {"env": {"SEEN": "{{ .Capabilities.KubeVersion.Version }} {{ .Release.Namespace }}"}}
    files = {"apps/a.yaml": [app("told", "web", helm=told), app("web")], "web/crds/pots.yaml": crd}
    services = argo.run(chart("web", {"d.yaml": gated}) | files, "--show-variable=*")
    told, web = services["told"], services["web"]
    assert (values(told), told["namespace"], caveats(told)) == ({"SEEN": "v1.27.3 other"}, "shop", [])
    assert ("crds" in told, "crds" in web, names(web)) == (False, True, [])
    assert caveats(web) == ["Its chart asks whether the cluster has example.org/v1, and was rendered as if it had not."]


def test_a_pattern_takes_a_folder_before_its_subfolders(argo):
    files = {"web/v/z.yaml": {"tag": "top"}, "web/v/a/.b.yml": {"tag": "below"}}
    files["apps/a.yaml"] = app("web", helm={"valueFiles": ["v/**/*.{yaml,yml}"]})
    assert tags(argo.run(WEB | files)) == {"web": ["below"]}


def test_the_source_chooses_the_tool_and_else_kustomize_comes_first(argo):
    helm = {"releaseName": "r"}
    sources = {
        "none": {},
        "empty": {"helm": {"valueFiles": []}, "directory": {"recurse": False}},
        "helm": {"helm": helm},
        "both": {"helm": helm, "kustomize": {"namePrefix": "p"}},
        "wrong": {"helm": helm, "path": "apps"},
    }
    apps = [app(name, **{"path": "web"} | source) for name, source in sources.items()]
    services = argo.run(WEB | KUSTOMIZED | {"apps/a.yaml": apps})
    assert tags(services) == {"none": ["1.0"], "empty": ["1.0"], "helm": ["0"], "both": [], "wrong": []}
    assert "helm and kustomize" in services["both"]["not_inspected"]
    assert "no Chart.yaml" in services["wrong"]["not_inspected"]


def test_a_file_of_overrides_is_a_merge_patch(argo):
    files = chart("web", {"d.yaml": DEPLOYMENT}, {"tag": "default"})
    files["web/.argocd-source.yaml"] = {"path": "elsewhere", "helm": {"valuesObject": {"tag": None}}}
    files["apps/a.yaml"] = app("web", helm={"valuesObject": {"tag": "inline", "name": "kept"}})
    web = argo.run(files)["web"]
    assert (images(web), names(web)) == (["registry.example/app:default"], ["kept"])


def test_labels_are_expanded_and_a_clash_needs_force(argo):
    labelled = workload("web", None, spec={"selector": {"matchLabels": {"app": "web"}}})
    files = {"web/d.yaml": labelled, "web/kustomization.yaml": {"resources": ["d.yaml"], "commonLabels": {"of": "old"}}}
    labels = {"commonLabels": {"of": "$ARGOCD_APP_NAME"}}
    apps = [app("till", "web", kustomize=labels | {"forceCommonLabels": True}), app("clash", "web", kustomize=labels)]
    services = argo.run(files | {"apps/a.yaml": apps})
    assert services["till"]["workloads"][0]["selector"] == "app=web,of=till"
    assert "needs forceCommonLabels" in services["clash"]["not_inspected"]


def test_an_application_outside_argo_cds_namespace_goes_by_both_names(argo):
    helm = {"parameters": parameters(tag="$ARGOCD_APP_NAME")}
    guest = thing("Application", "till", "blue", API, spec=spec("web", helm=helm))
    services = argo.run(WEB | {"apps/a.yaml": [app("web", helm=helm), guest]})
    assert tags(services) == {"web": ["web"], "till": ["blue_till"]}
    argo.project.build("--strict")
    assert "argocd app get blue/till" in text_of(argo.project.page("services/till"))


def test_only_hooks_that_a_sync_runs_are_workloads(argo):
    def hook(key, phase, **metadata):
        return workload("x", kind="Job") | {"metadata": metadata | {"annotations": {key: phase}}}

    own, helms = "argocd.argoproj.io/hook", "helm.sh/hook"
    jobs = [
        hook(own, "PreSync", generateName="seed-"),
        hook(own, "PostDelete, PostSync", name="report"),
        hook(helms, "pre-upgrade,test", name="migrate"),
        *(hook(own, phase, name=phase.lower()) for phase in ("Skip", "PreDelete", "PostDelete")),
        *(hook(helms, event, name=event) for event in ("test", "pre-rollback", "post-delete")),
    ]
    services = argo.run(
        chart("web", {"j.yaml": jobs}) | {"jobs/j.yaml": jobs, "apps/a.yaml": [app("web"), app("jobs")]}
    )
    assert names(services["web"]) == names(services["jobs"]) == ["migrate", "report", "seed-*"]
    argo.project.build("--strict")
    commands = text_of(argo.project.page("services/jobs")).split("kubectl")[1:]
    assert commands
    assert not any(" seed-" in command[:40] for command in commands)


def test_a_hydrator_renders_its_dry_source(argo):
    application = app("web", helm={"valuesObject": {"tag": "3"}})
    branches = {"syncSource": {"targetBranch": "live", "path": "out"}, "hydrateTo": {"targetBranch": "next"}}
    application["spec"]["sourceHydrator"] = {"drySource": application["spec"].pop("source"), **branches}
    web = argo.run(WEB | {"apps/a.yaml": application})["web"]
    assert images(web) == ["registry.example/app:3"]
    assert caveats(web) == ["Argo CD syncs it from the branch live, once that is promoted from next."]


def test_a_field_that_is_not_followed_is_named_on_the_page(argo):
    patch = {"patch": "[]", "target": {"kind": "Pod"}, "options": {"allowNameChange": True}}
    apps = [
        app("web", novelty="1", kustomize={"version": "v4", "patches": [patch]}),
        app("typo", "chart", helm={"valuesFiles": ["a.yaml"], "parameters": [{"name": "a", f"{PLANTED}-1": "x"}]}),
    ]
    services = argo.run(KUSTOMIZED | chart("chart", {"d.yaml": DEPLOYMENT}) | {"apps/a.yaml": apps})
    named = {slug: {text[21:].partition(",")[0] for text in caveats(entry)} for slug, entry in services.items()}
    assert named == {
        "web": {"source.novelty", "source.kustomize.version", "source.kustomize.patches.options"},
        "typo": {"source.helm.valuesFiles", "a field of source.helm.parameters"},
    }
    argo.project.build("--strict")
    assert "sets source.novelty, which the import does not follow" in text_of(argo.project.page("services/web"))


def test_other_extensions_artifacts_and_the_image_updater(argo):
    updated = app("updated", "web")
    updated["metadata"]["annotations"] = {"argocd-image-updater.argoproj.io/image-list": "registry.example/web"}
    apps = [app("web", directory={"disableExtensionFilter": True}), app("oci", repoURL="oci://r.example/a"), updated]
    services = argo.run({"web/d.k8s": [workload("web")], "apps/a.yaml": apps})
    assert (names(services["web"]), names(services["updated"])) == (["web"], [])
    assert services["oci"]["not_inspected"] == "It reads the OCI artifact oci://r.example/a."
    assert "Image Updater" in caveats(services["updated"])[0]


def test_a_go_template_may_lack_a_parent_unless_told_otherwise(argo):
    generators = [listed("a", of={"team": {"ns": "blue"}}), listed("b")]
    to = {"namespace": '{{ $it := . }}{{ $it.of.team.ns | default .no.such | default "x.y.z" }}'}
    services = argo.run(PLAIN | {"apps/a.yaml": appset(generators, "{{ .name }}", go=True, to=to)})
    assert {slug: entry["namespace"] for slug, entry in services.items()} == {"a": "blue", "b": "x.y.z"}
    strict = appset(generators[1:], "{{ .name }}", go=True, to=to, goTemplateOptions=["missingkey=error"])
    assert "Its template fails" in argo.run({"apps/a.yaml": strict})["all"]["not_inspected"]


def test_a_template_keeps_empty_text_and_a_patch_cannot_change_the_project(argo):
    patch = "spec: {project: other, source: {helm: {valuesObject: {name: null}}}}"
    made = appset([listed("a")], "{{ .name }}", go=True, templatePatch=patch)
    made["spec"]["template"]["spec"]["source"]["helm"] = {"valuesObject": {"tag": "", "name": "gone", "replicas": None}}
    defaults = {"tag": "default", "name": "default", "replicas": 4}
    entry = argo.run(chart("web", {"d.yaml": DEPLOYMENT}, defaults) | {"apps/a.yaml": made})["a"]
    assert (entry["layer"], names(entry), images(entry)) == ("shop", ["default"], ["registry.example/app:0"])
    assert str(entry["workloads"][0]["replicas"]) == "4"


def test_git_files_lists_a_folder_and_prints_numbers_as_go_does(argo):
    made = appset([git(files=[{"path": "teams"}, {"path": "teams/old/", "exclude": True}])])
    made["spec"]["template"]["spec"]["source"]["helm"] = {"parameters": parameters(tag="v{{tag}}")}
    teams = {"teams/a.yaml": "{name: a, tag: 1.10}", "teams/x/b.yaml": "{name: b, tag: '1.10'}"}
    others = {"teams/old/c.yaml": "name: c", "teams2/d.yaml": "name: d"}
    assert tags(argo.run(WEB | teams | others | {"apps/a.yaml": made})) == {"a": ["v1.1"], "b": ["v1.10"]}


@pytest.mark.parametrize(
    ("generator", "said"),
    [
        (listed("a", replicas=2), "may hold only text"),
        ({"matrix": {"generators": [listed("a"), listed("b")]}}, "Both generators of its matrix give name"),
        ({"merge": {"mergeKeys": ["k"], "generators": [listed("a", "b", k="1"), listed()]}}, "mergeKeys do not tell"),
    ],
)
def test_what_argo_cd_refuses_to_generate_is_not_listed(argo, generator, said):
    services = argo.run(PLAIN | {"apps/a.yaml": appset([generator])})
    assert list(services) == ["all"]
    assert said in services["all"]["not_inspected"]


def test_a_rolling_sync_syncs_only_what_a_step_selects(argo):
    steps = [{"matchExpressions": [{"key": "ring", "operator": "In", "values": [name]}]} for name in "ab"]
    made = appset([listed("b", "c")], strategy={"type": "RollingSync", "rollingSync": {"steps": steps}})
    made["spec"]["template"]["metadata"]["labels"] = {"ring": "{{name}}"}
    services = argo.run(PLAIN | {"apps/a.yaml": made})
    assert ["in step 2 of 2" in text for text in caveats(services["b"])] == [True]
    assert ["only when someone asks" in text for text in caveats(services["c"])] == [True]


def test_each_way_to_inflate_a_chart_in_a_kustomization(argo):
    def plugin(**settings):
        return thing("HelmChartInflationGenerator", "g", api="builtin") | settings

    local = {"name": "web", "chartHome": "..", "valuesInline": {"tag": "inline"}}
    other = thing("ConfigMapGenerator", "settings", api="builtin", literals=["A=b"])
    older = {"chartName": "web", "chartHome": "..", "valuesLocal": {"tag": "older"}}
    remote = plugin(name="far", repo="https://charts.example.org", version="2.0.0")
    files = {
        "file/kustomization.yaml": {"generators": ["g.yaml"]},
        "file/g.yaml": [plugin(**local), other],
        "merge/kustomization.yaml": {
            "helmGlobals": {"chartHome": ".."},
            "helmCharts": [local | {"valuesMerge": "merge"}],
        },
        "older/kustomization.yaml": {"helmChartInflationGenerator": [older]},
        "remote/kustomization.yaml": {"generators": ["g.yaml"]},
        "remote/g.yaml": remote,
        "apps/a.yaml": [app(name) for name in ("file", "merge", "older", "remote")],
    }
    services = argo.run(chart("web", {"d.yaml": DEPLOYMENT}, {"tag": "default"}) | files)
    assert tags(services) == {"file": ["inline"], "merge": ["default"], "older": ["older"], "remote": []}
    assert [entry.get("not_inspected") for entry in services.values()] == [None] * 4
    assert (services["remote"]["chart"], services["remote"]["chart_version"]) == ("far", "2.0.0")


def test_values_of_a_chart_that_is_not_rendered_are_read_as_helm_reads_them(argo):
    def remote(name, **helm):
        return app(name, repoURL="https://charts.example.org", chart="far", targetRevision="1.0.0", helm=helm)

    text = "image: {repository: registry.example/far, tag: %s}"
    apps = [
        remote("plain", values=text % "1.10"),
        remote("quoted", values=text % "'1.10'"),
        remote("flag", values=text % "1", parameters=parameters(**{"image.tag": "1.10"})),
    ]
    assert tags(argo.run({"apps/a.yaml": apps})) == {"plain": ["1.1"], "quoted": ["1.10"], "flag": ["1.10"]}


@pytest.mark.parametrize(
    ("generator", "settings", "said"),
    [
        (listed("a"), {"rollout": "slow"}, "sets rollout, which"),
        (listed("a") | {"filter": {"name": "b"}}, {}, "sets generators.filter, which"),
        (listed("a") | {"selector": {"matchLabel": {"name": "b"}}}, {}, "sets generators.selector.matchLabel, which"),
        (
            {"matrix": {"generators": [listed("a"), {"list": {"elements": [{"x": "z"}], "limit": "1"}}]}},
            {},
            "sets generators.matrix.generators.list.limit, which",
        ),
        (listed("a"), {"syncPolicy": {"applicationsSync": "create-only"}}, "is create-only"),
        (listed("a"), {"ignoreApplicationDifferences": [{"jsonPointers": ["/spec"]}]}, "has ignoreApplication"),
        (listed("a"), {"syncPolicy": {"applicationsSync": "sync"}, "preservedFields": {"labels": ["a"]}}, None),
    ],
)
def test_what_a_set_asks_for_is_followed_or_said(argo, generator, settings, said):
    made = appset([generator])
    made["spec"] |= settings
    about_set = [text for text in caveats(argo.run(PLAIN | {"apps/a.yaml": made})["a"]) if "ApplicationSet" in text]
    assert [said in text for text in about_set] == ([True] if said else [])


def test_a_set_that_gives_nothing_for_a_mistyped_field_says_so(argo):
    (entry,) = argo.run(PLAIN | {"apps/a.yaml": appset([{"list": {"element": [{"name": "a"}]}}])}).values()
    assert "sets generators.list.element, which" in entry["not_inspected"]
