"""A Compose service as the objects that the extractors read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....model.tree import Tree
from ...extract.pods import CONTAINER
from ...found import Applied
from ...manifest import Manifest
from .project import Defined, Project
from .variables import env_file

_SETTINGS_FILE = re.compile(r".*\.(?:conf|cfg|ini|toml|ya?ml|json|properties|template)|(?:.*/)?Caddyfile")
_LARGEST_FILE = 100_000


class Objects:
    """For one project."""

    def __init__(self, project: Project, root: Path, namespace: str) -> None:
        self._project, self._root, self._namespace = project, root, namespace
        self.files: dict[str, Applied] = {}
        """Its files of variables and of settings, each standing as a ConfigMap."""

    def _made(self, kind: str, name: str, file: Path, **fields: Any) -> Applied:
        metadata = {"name": name, "namespace": self._namespace, "labels": fields.pop("labels", {})}
        return Applied(Manifest({"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}), file)

    def of(self, name: str, defined: Defined, aliases: list[str]) -> list[Applied]:
        service, file = Tree(defined.settings), defined.file
        held = [path for path in service.texts("env_file") if self._hold(path, defined, is_variables=True)]
        defined.caveats += [
            f"Its file of variables `{p}` is not in Git." for p in service.texts("env_file") if p not in held
        ]
        volumes = list(self._volumes(service, defined))
        container = _container(name, service, defined) | {
            "envFrom": [{"configMapRef": {"name": path}} for path in held],
            "volumeMounts": [{"name": volume["name"], "mountPath": volume["name"]} for volume in volumes],
        }
        secrets = [each.text() or each.text("source") for each in service.each("secrets")]
        pod = {"containers": [container], "volumes": volumes, "secrets": secrets}
        spec = {
            "replicas": service.text("deploy", "replicas") or service.text("scale"),
            "template": {"metadata": {"labels": {"service": name}}, "spec": pod},
            "written": defined.settings,
        }
        labels = service.mapping("deploy", "labels") | service.mapping("labels")
        head = self._made(CONTAINER, name, file, spec=spec, labels=labels)
        head.variables.update(defined.used)
        names = [name, service.text("container_name"), service.text("hostname"), *aliases]
        names += (alias for key in service.mapping("networks") for alias in service.texts("networks", key, "aliases"))
        selecting = {"selector": {"service": name}}
        return [
            head,
            *(self._made("Service", each, file, spec=selecting) for each in dict.fromkeys(names) if each),
        ]

    def _volumes(self, service: Tree, defined: Defined) -> Iterator[dict[str, Any]]:
        for target in service.mapping("volumes"):
            kind, source = (service.text("volumes", target, key) for key in ("type", "source"))
            if source:
                yield {"name": target, kind: {"name": source}}
            if kind == "bind" and _SETTINGS_FILE.fullmatch(source) and self._hold(source, defined, is_variables=False):
                yield {"name": "", "configMap": {"name": source}}

    def _hold(self, path: str, defined: Defined, *, is_variables: bool) -> bool:
        file = self._root / path
        if path not in self.files and self._project.is_shared(file):
            if not is_variables and file.stat().st_size >= _LARGEST_FILE:
                defined.caveats.append(f"Its file `{path}` is too large to be searched for addresses.")
                return False
            data = (
                env_file(file, defined.variables) if is_variables else {file.name: file.read_text("utf-8", "replace")}
            )
            self.files[path] = self._made("ConfigMap", path, file, data=data, noun="the file")
        return path in self.files


def _container(name: str, service: Tree, defined: Defined) -> dict[str, Any]:
    variables = []
    for key in service.mapping("environment"):
        value = service.get("environment", key)
        value = defined.variables.get(key) if value is None else value
        unset = {"valueFrom": {"given": "the shell that runs Compose"}}
        variables.append({"name": key} | (unset if value is None else {"value": value}))
    test = service.texts("healthcheck", "test")[1:] or service.text("healthcheck", "test").split()
    limits = {"cpus": service.text("cpus"), "memory": service.text("mem_limit")}
    return {
        "name": name,
        "image": service.text("image"),
        "env": variables,
        "command": service.get("entrypoint"),
        "args": service.get("command"),
        "ports": [_port(each) for each in service.each("ports") + service.each("expose")],
        "healthProbe": {"exec": {"command": test * (not service.flag("healthcheck", "disable"))}},
        "resources": {
            "requests": service.mapping("deploy", "resources", "reservations"),
            "limits": limits | service.mapping("deploy", "resources", "limits"),
        },
    }


def _port(port: Tree) -> dict[str, str]:
    numbers, _, protocol = port.text().partition("/")
    published, _, target = numbers.rpartition(":")
    published = published or port.text("published")
    return {
        "containerPort": target or port.text("target"),
        "protocol": protocol or port.text("protocol"),
        "name": published and f"published on {published}",
    }
