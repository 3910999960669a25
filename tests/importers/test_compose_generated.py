"""Generated projects, whose facts must be those that `docker compose config` gives."""

import json
import os
import random
import re
import subprocess

import pytest

from tests.importers.repository import Repository, values

SCALARS = """1.10 010 0x1F 1_000 True FALSE yes 089 +5 .5 1e3 1234567.5 0.00001 20260914 2026-09-14 12:30 0o17 3 word
123456789012345678901 1.2.3 '1.10' "010" '' null""".split()
TEXTS = """$A ${B} x${C}y ${A:-d} ${B-d} ${C:+p} ${EMPTY:-${A}} ${EMPTY-d} ${EMPTY+p} ${NONE:-{j}} $$A a$ $1 ${NONE}
${COMPOSE_PROJECT_NAME:-n} ${A:-a:-b} ${NONE:-$$A}""".split()
LINES = [
    *("{}=plain", "export {}=out", "{}: colon", "{} = padded  ", "{}=a #c", "{}=a#b", "{}= #c", "{}=", "{}", "# {}=no"),
    *("{}='$A \\' \\n'", '{}="a\\$A\\t\\"b\\\\ \\q" # c', '{}="two\nlines $B"', "{}=a\\$A", "{}=$$A", "{}=a'b\"c"),
    *("{}=${{A}}-${{B:-d}}", "{}=${{V1:-d}}${{C-e}}", "{}=$V2"),
]
PORTS = [
    *("80", '"8080:80"', '"8081:80/udp"', '"127.0.0.1:8080:80"', '"127.0.0.1::5000"', '"[::1]:53:53/udp"'),
    *('"3000-3002:4000-4002"', '"7000-7001"', '"9000-9005:90"', '{target: 80, published: "8080"}', "{target: 81}"),
]
VOLUMES = [
    ["data:/v", "./d:/v:ro", "{type: tmpfs, target: /v}"],
    ["/abs:/x", "{type: bind, source: e, target: /x}"],
    ["../up:/w/"],
    ["/y"],
]
SECRETS = [["k1", "{source: k2, target: /run/secrets/k1}"], ["{source: k1, target: /k}"]]
NAMES = ["A", "B", "C", "V1", "V2", "V3"]


class Generator(random.Random):
    def some(self, items, most=3):
        return self.sample(items, self.randint(1, min(most, len(items))))

    def env_file(self):
        return "".join(self.choice(LINES).format(name) + "\n" for name in self.some(NAMES, 6))

    def pairs(self, names):
        if self.random() < 0.4:
            return json.dumps([self.choice([n, f"{n}=", f"{n}={self.choice(TEXTS)}"]) for n in self.some(names)])
        choices = [*SCALARS, *map(json.dumps, TEXTS)]
        return "{" + ", ".join(f"{name}: {self.choice(choices)}" for name in self.some(names)) + "}"

    def listed(self, items):
        return f"[{', '.join(self.some(items))}]"

    def service(self, extends=(), *, has_image=False):
        upstream = self.choice(["db", "cache"])
        settings = {
            "environment": self.pairs(NAMES),
            "env_file": self.choice(["one.env", self.listed(["one.env", "two.env", "{path: raw.env, format: raw}"])]),
            "labels": self.choice(["[x.team=red]", "{x.team: blue}", "{other: 1}"]),
            "label_file": "[own.labels]",
            "ports": self.listed(PORTS),
            "expose": self.listed(["90", '"91/udp"']),
            "volumes": self.listed([self.choice(for_one_target) for for_one_target in VOLUMES]),
            "secrets": self.listed([self.choice(for_one_target) for for_one_target in SECRETS]),
            "depends_on": self.choice(
                [f"[{upstream}]"]
                + [f"{{{upstream}: {{condition: service_started{more}}}}}" for more in ("", ", required: false")]
            ),
            "links": f'["{upstream}:alias"]',
            self.choice(["pid", "uts", "ipc"]): f'"service:{upstream}"',
            "healthcheck": self.choice(["{test: [NONE]}", "{test: curl x}", "{test: [CMD, wget]}", "{disable: true}"]),
            "deploy": f"{{replicas: {self.randint(0, 3)}}}",
            "profiles": self.listed(["on", "off"]),
        }
        tags = {key: self.choice(["", "", "", "", "", "!override ", "!reset "]) for key in settings}
        if self.random() < 0.2:
            settings["environment"], tags["environment"] = f"{{{self.choice(NAMES)}: !reset null, V4: kept}}", ""
        keys = self.some(list(settings), 8)
        lines = [f"{key}: {tags[key]}{settings[key]}" for key in keys]
        if has_image or self.random() < 0.3:
            lines.append(f'image: "i{self.randint(1, 9)}:${{TAG:-1}}"')
        if extends and self.random() < 0.5:
            lines.append(f"extends: {self.choice(extends)}")
        elif self.random() < 0.5 and not {"ports", "expose", "environment"} & {*keys}:
            lines.append("<<: *common")
        return "".join(f"\n    {line}" for line in lines)

    def file(self, services, head=""):
        common = self.choice(["{ports: !reset []}", "{expose: !override [99]}", "{environment: {V3: common}}"])
        return f"x-common: &common {common}\n{head}services:\n" + "".join(f"  {n}:{s}\n" for n, s in services.items())

    def project(self):
        files = {}
        for folder in ("", "base/", "part/"):
            files |= {f"{folder}{name}": self.env_file() for name in ("one.env", "two.env", ".env", "other.env")}
            files[f"{folder}raw.env"] = '# no\n  V1="q $A" #c\nA\nV2=\n'
            files[f"{folder}own.labels"] = f"x.team=in-{folder[:4]}\n"
        files[".env"] += "EMPTY=\nCOMPOSE_PROFILES=on\n" + self.choice(["", "COMPOSE_PROJECT_NAME=env\n", "TAG=top\n"])
        files["part/.env"] += "TAG=part\n"
        files["base/common.yaml"] = self.file({"root": self.service(), "app": self.service(["root"])})
        app = "{file: base/common.yaml, service: app}"
        part = {"till": self.service(["{file: ../base/common.yaml, service: app}"], has_image=True)}
        files["part/compose.yaml"] = self.file(part)
        head = self.choice(["name: My.Shop\n", "name: ${TAG:-x}-y\n"])
        head += (
            f"include: [{self.choice(['part/compose.yaml', '{path: part/compose.yaml, env_file: part/other.env}'])}]\n"
        )
        head += "volumes: {data: {}}\nsecrets: {k1: {external: true}, k2: {external: true}}\n"
        services = {"db": " {image: db}", "cache": " {image: cache}", "web": self.service([app], has_image=True)}
        services["worker"] = self.service(["web", "till", app], has_image=True)
        services |= {"till": self.service()} if self.random() < 0.3 else {}
        base = self.choice(["compose.yaml", "docker-compose.yml"])
        override = self.choice(["compose.override.yaml", "docker-compose.override.yml"])
        files[base] = self.file(services, head)
        files[override] = self.file({name: self.service([app]) for name in self.some(["web", "worker", "till"])})
        return {f"app/{name}": text for name, text in files.items()}


def blanked(text):
    """Compose leaves out a variable that is not set, where the catalog names it."""
    return re.sub(r"\$\{\w+\}", "", text)


def ours(entry):
    workload = entry["workloads"][0]
    container = workload["containers"][0]
    return {
        "image": container.get("image", ""),
        "variables": {name: blanked(value) for name, value in values(entry).items()},
        "owner": entry.get("owner", ""),
        "waits": entry.get("depends_on", []),
        "ports": set(container.get("ports", [])),
        "volumes": {(v["kind"], v["name"], *v["mounts"]) for v in workload.get("volumes", [])},
        "secrets": set(workload.get("secrets", [])),
        "replicas": workload.get("replicas", ""),
        "probe": container.get("probes", {}).get("health", ""),
    }


def port_of(port):
    address = port.get("host_ip", "")
    address = f"[{address}]" if ":" in address else address
    place = f"{address}:{port['published']}".lstrip(":") if "published" in port else f"a free port of {address}"
    return f"{port['target']}/{port['protocol'].upper()} (published on {place.removesuffix(' of ')})".replace(
        "/TCP", ""
    )


def theirs(service, top):
    check = service.get("healthcheck", {})
    words = " ".join([] if check.get("disable") else check.get("test", [])[1:]).split()
    variables = service.get("environment", {}).items()
    volumes = [volume for volume in service.get("volumes", []) if volume.get("source")]
    return {
        "image": service.get("image", ""),
        "variables": {name: blanked(value.replace("$$", "$")) for name, value in variables if value is not None},
        "owner": service.get("labels", {}).get("x.team", ""),
        "waits": sorted(name for name, how in service.get("depends_on", {}).items() if how["required"]),
        "ports": {*map(port_of, service.get("ports", [])), *(text.upper() for text in service.get("expose", []))},
        "volumes": {(v["type"], v["source"].removeprefix(f"{top}/"), v["target"]) for v in volumes},
        "secrets": {secret["source"] for secret in service.get("secrets", [])},
        "replicas": str(service.get("deploy", {}).get("replicas", "")),
        "probe": f"runs {words[0]}" if words else "",
    }


@pytest.mark.parametrize("seed", range(30))
def test_the_facts_are_those_of_composes_own_parser(project, need, seed):
    repository = Repository(project, "compose", "app")
    entries = repository.run(Generator(seed).project(), "--show-variable=*")
    command = [need("docker-compose"), "config", "--format=json"]
    result = subprocess.run(command, cwd=repository.folder / "app", env={"PATH": os.defpath}, capture_output=True)
    assert result.returncode == 0, result.stderr
    expected = {name: theirs(each, repository.folder) for name, each in json.loads(result.stdout)["services"].items()}
    assert {slug: ours(entry) for slug, entry in entries.items() if entry.get("enabled", True)} == expected
