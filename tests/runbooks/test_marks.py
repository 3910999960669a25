"""Where a command takes the reader's values and kube context."""

import pytest

from mkdocs_service_catalog.runbooks.contexts import context_slots
from mkdocs_service_catalog.runbooks.fields import quotings
from mkdocs_service_catalog.runbooks.shell import parse


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("kubectl logs <pod> -l 'app=<app>' -c \"<c>\"", ["bare", "single", "double"]),
        ('echo "$(kubectl get pod <pod>)"', ["bare"]),
        ("echo `cat <file>`", ["plain"]),
        ("cat <<EOF\nname: <name>\nEOF", ["plain"]),
        ("kubectl exec <pod> -- sh -c 'cat <file>'", ["bare", "plain"]),
        ("kubectl exec <pod> -- psql -c \"select '<id>'\"", ["bare", "plain"]),
        ("ssh host cat <file>", ["plain"]),
        ("echo 'ls <dir>' | sh", ["plain"]),
        ("echo 'select <id>' | psql -U app", ["plain"]),
        ("echo 'ls <dir>' | kubectl exec -i p -- sh -s", ["plain"]),
        ("grep '<text>' log | awk '{print $1}'", ["single"]),
        ("sh >out -c 'ls <dir>'", ["plain"]),
        ("trap 'ls <dir>' EXIT", ["plain"]),
        ("[[ <n> -eq 1 ]] && (( <n> ))", ["plain", "plain"]),
        ("""kubectl patch cm <name> -p '{"a":"<value>"}'""", ["bare", "plain"]),
        ("echo 'never closed <x>", ["plain"]),
        ("grep '<title>.*</title>' page.html; sort <in >out", []),
    ],
)
def test_quoting(command, expected):
    assert quotings(parse(command)) == expected


@pytest.mark.parametrize(
    ("command", "expected", "has_problem"),
    [
        ("kubectl get pods | grep flux", "kubectl --context C get pods | grep flux", False),
        ("helm list && flux get all", "helm --kube-context C list && flux --context C get all", False),
        ('kubectl logs "$(kubectl get po)"', 'kubectl --context C logs "$(kubectl --context C get po)"', False),
        ("echo é | xargs -n1 kubectl delete pod", "echo é | xargs -n1 kubectl --context C delete pod", False),
        ("kubectl exec p -- kubectl get pods", "kubectl --context C exec p -- kubectl get pods", False),
        ("kubectl cnpg psql db -- -c x", "kubectl cnpg psql db --context C -- -c x", False),
        ("curl https://example.com/helm/flux", "curl https://example.com/helm/flux", False),
        ("kubectl get pods --context=dev", "kubectl get pods --context=dev", True),
        ("kubectl config use-context dev", "kubectl config use-context dev", True),
        ("sh -c 'kubectl get pods'", "sh -c 'kubectl get pods'", True),
        ("bash <<EOF\nkubectl get pods\nEOF", "bash <<EOF\nkubectl get pods\nEOF", True),
        ("ssh node kubectl get pods", "ssh node kubectl get pods", True),
        ("watch 'kubectl get pods'", "watch 'kubectl get pods'", True),
        ("kubectl get ns; stern cart", "kubectl --context C get ns; stern cart", True),
        ("kubectl -s https://example.com get po", "kubectl -s https://example.com get po", True),
        ("kubectl --kubeconfig f get po", "kubectl --kubeconfig f get po", True),
        ("KUBECONFIG=f kubectl get po", "KUBECONFIG=f kubectl get po", True),
        ("kubectl -n shop config view", "kubectl -n shop config view", True),
        ("kubectl ctx dev", "kubectl ctx dev", True),
        ("helmfile apply", "helmfile apply", True),
        ("bash fix.sh", "bash fix.sh", True),
        ("env A=b ./fix.sh", "env A=b ./fix.sh", True),
        ("cat <<EOF | bash -e -x -s\nkubectl get po\nEOF", "cat <<EOF | bash -e -x -s\nkubectl get po\nEOF", True),
        ("kubectl krew install cnpg", "kubectl krew install cnpg", False),
        ("watch -n 1 grep flux log", "watch -n 1 grep flux log", False),
        ("sudo apt install kubectl", "sudo apt install kubectl", False),
        ("command -v kubectl", "command -v kubectl", False),
        ("time ls charts/helm", "time ls charts/helm", False),
        ("sudo -u ops timeout 5s kubectl get po", "sudo -u ops timeout 5s kubectl --context C get po", False),
        ("kubectl get pods 'open", "kubectl get pods 'open", True),
    ],
)
def test_context(command, expected, has_problem):
    found, source = context_slots(parse(command)), command.encode()
    for offset, option in sorted(found.slots, reverse=True):
        source = source[:offset] + f" {option} C".encode() + source[offset:]
    assert (source.decode(), bool(found.problem)) == (expected, has_problem)


@pytest.mark.parametrize(
    "command",
    [
        "kubectl-cnpg status db",
        "/usr/local/bin/kubectl-argo-rollouts abort web",
        "kubectl-view_secret db",
        "kubecolor get pods",
        "helm3 list",
        "clusterctl describe cluster edge",
        "k8sgpt analyze",
        "kn service list",
        "ledger-admin replay --namespace shop",
        "watch -n 2 kubectl-cnpg status db",
        "watch 'stern cart'",
        "sh -c 'velero backup get'",
        "bash <<EOF\nistioctl proxy-status\nEOF",
        "ssh node velero backup get",
        "aws-vault exec ops -- stern cart",
        "python3 drain.py",
        "hack/drain node-1",
        "kubectl-cnpg status 'open",
    ],
)
def test_a_client_that_gets_no_context_says_why(command):
    found = context_slots(parse(command))
    assert found.problem
    assert not found.slots


@pytest.mark.parametrize(
    "command",
    [
        "systemctl status kubelet",
        "journalctl -u kubelet --namespace audit",
        "rabbitmqctl list_queues",
        "kubeconform app.yaml",
        "dig argocd",
        "grep -- velero log",
        "ssh node systemctl restart kubelet",
        "ssh kube-node-1 uptime",
        "sudo -u kube ls",
        "aws cloudwatch list-metrics --namespace AWS/RDS",
        "kubectl -n argocd exec p -- sh -c 'ls /tmp'",
        "kubectl exec p -- rabbitmqctl status",
    ],
)
def test_no_warning_where_no_context_is_missing(command):
    assert not context_slots(parse(command)).problem
