"""Measure the memory that an import takes for each workload, at one size and at ten times that."""

import os
import random
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from benchmarks.measure import Case, CommandFailed, measure
from benchmarks.options import positive
from benchmarks.tables import table
from benchmarks.words import DOMAINS, NOUNS, ROLES

Object = dict[str, Any]

_IN_A_TEAM = 20
_REPOSITORY = "https://git.example.com/acme/deploy.git"


def _object(api_version: str, kind: str, name: str, namespace: str, **fields: Any) -> Object:
    labels = {"app.kubernetes.io/name": name, "app.kubernetes.io/part-of": namespace, "team": namespace}
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _application(name: str, team: str, called: list[tuple[str, str]], chance: random.Random) -> Iterator[Object]:
    """Six objects of about 4 kB together, with 23 variables."""
    labels, probe = {"app.kubernetes.io/name": name}, {"httpGet": {"path": "/health", "port": 8080}, "periodSeconds": 5}
    settings = {f"{noun.upper()}_LIMIT": str(chance.randrange(9000)) for noun in chance.sample(NOUNS, 18)}
    addresses = {f"UPSTREAM_{i}_URL": f"http://{other}.{where}.svc:8080/v1" for i, (other, where) in enumerate(called)}
    variables: list[Object] = [{"name": k, "value": v} for k, v in (*list(settings.items())[:10], *addresses.items())]
    variables.append({"name": "DATABASE_HOST", "value": f"{name}.db.example.com"})
    variables.append({"name": "DATABASE_PASSWORD", "valueFrom": {"secretKeyRef": {"name": name, "key": "password"}}})
    container = {
        "name": "app",
        "image": f"registry.example.com/{team}/{name}:1.{chance.randrange(200)}.{chance.randrange(20)}",
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": variables,
        "envFrom": [{"configMapRef": {"name": name}}],
        "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}},
        "livenessProbe": probe,
        "readinessProbe": probe,
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    pod = {"metadata": {"labels": labels}, "spec": {"serviceAccountName": name, "containers": [container]}}
    yield _object("apps/v1", "Deployment", name, team, spec={"selector": {"matchLabels": labels}, "template": pod})
    yield _object("v1", "Service", name, team, spec={"selector": labels, "ports": [{"name": "http", "port": 8080}]})
    yield _object("v1", "ConfigMap", name, team, data=dict(list(settings.items())[10:]))
    yield _object("v1", "ServiceAccount", name, team)
    path = {"path": "/", "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"number": 8080}}}}
    rules = [{"host": f"{name}.example.com", "http": {"paths": [path]}}]
    yield _object("networking.k8s.io/v1", "Ingress", name, team, spec={"rules": rules})
    scaling = {"scaleTargetRef": {"kind": "Deployment", "name": name}, "minReplicas": 2, "maxReplicas": 6}
    yield _object("autoscaling/v2", "HorizontalPodAutoscaler", name, team, spec=scaling)


def _flux(team: str, _: list[str]) -> Iterator[Object]:
    spec = {"path": f"./apps/{team}", "interval": "10m", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    yield _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", team, "flux-system", spec=spec)


def _argocd(team: str, names: list[str]) -> Iterator[Object]:
    for name in names:
        spec = {
            "source": {"repoURL": _REPOSITORY, "path": f"apps/{team}/{name}"},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": team},
        }
        yield _object("argoproj.io/v1alpha1", "Application", name, "argocd", spec=spec)


_DEPLOYERS: dict[str, Callable[[str, list[str]], Iterator[Object]]] = {"flux": _flux, "argocd": _argocd}


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _write(file: Path, objects: Iterator[Object]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.dump_all(objects, Dumper=_Dumper, sort_keys=False), encoding="utf-8")


def repository(folder: Path, importer: str, workloads: int) -> Case:
    chance = random.Random(0)
    places = [
        (f"{chance.choice(DOMAINS)}-{chance.choice(ROLES)}-{n}", f"team-{n // _IN_A_TEAM}") for n in range(workloads)
    ]
    for name, team in places:
        objects = _application(name, team, chance.choices(places, k=3), chance)
        _write(folder / "apps" / team / name / "manifests.yaml", objects)
    for start in range(0, workloads, _IN_A_TEAM) if importer in _DEPLOYERS else ():
        team, names = places[start][1], [name for name, _ in places[start : start + _IN_A_TEAM]]
        _write(folder / "cluster" / f"{team}.yaml", _DEPLOYERS[importer](team, names))
    for words in (["init", "-q"], ["remote", "add", "origin", _REPOSITORY], ["add", "."]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    entry, site = "cluster" if importer in _DEPLOYERS else "apps", folder / "site"
    words = ["import", importer, ".", "--env", f"production={entry}", "-o", str(site / "service-catalog.json")]
    return Case(importer, [sys.executable, "-m", "mkdocs_service_catalog", *words], folder, site, lambda: None)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.import_memory", description=__doc__)
    parser.add_argument("--workloads", type=positive, default=500, help="the smaller size (default: %(default)s)")
    parser.add_argument("--importer", action="append", choices=["manifests", *_DEPLOYERS], help="default: each")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores\n")
    rows, sizes = [], (arguments.workloads, 10 * arguments.workloads)
    for importer in arguments.importer or ["manifests", *_DEPLOYERS]:
        with TemporaryDirectory() as name:
            try:
                small, large = (measure(repository(Path(name, str(size)), importer, size)) for size in sizes)
            except CommandFailed as failure:
                sys.exit(str(failure))
        peaks = (f"{run.peak_bytes / 1e6:.0f} MB" for run in (small, large))
        each = f"{large.peak_bytes / sizes[1] / 1e6:.3f} MB"
        rows.append((importer, *peaks, each, f"{large.seconds / small.seconds:.1f}"))
    print(table(("Importer", *(f"{size:,} workloads" for size in sizes), "For each of those", "Times as long"), rows))


if __name__ == "__main__":
    main()
