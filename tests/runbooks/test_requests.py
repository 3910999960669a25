"""Only a request that is known to be harmless is a read. The addresses are text, and nothing is sent."""

import re

import pytest

from mkdocs_service_catalog.runbooks.risk import raising_values, risk_of

CLIENTS = [
    *("curl -s '@'", "curl -I '@'", "curl --url '@'", "curl http://a/healthz '@'", "curl '@' http://a/healthz"),
    *("wget -qO- '@'", "wget --spider '@'", "http '@'", "xh GET '@'", "gh api '@'", "az rest --url '@'"),
    *("kubectl exec web -- curl '@'", "watch \"curl '@'\""),
]
HARMLESS = """
    / /healthz /readyz?verbose /-/ready /metrics /shop/api/v1/health /actuator/health/db /_cat/shards?v&h=index,state
    /api/v1/query?query=up%7Bjob%3D%22a%22%7D /logs-*/_count /_cluster/health?pretty /connectors/orders/status
""".split()
OTHERS = """
    /solr/admin/cores?action=UNLOAD&deleteIndex=true /?query=DROP%20TABLE%20orders /job/deploy/build /orders/7
    /job/deploy/build/status /job/deploy/build?x=/health /job/deploy/build#/health /health/../job/deploy/build
    /health/%2e%2e/mend /status?action=stop /stats?reset /metrics?format=a&wipe=1 /metrics?format=a;wipe /restart/status
    /{health,mend} /_cat/{a,../mend} /mend[1-3] /api/v1/query?query=DROP+TABLE+orders /_search?scroll=1m /healthz/fail
    /orders/_refresh /actuator/heapdump /mend /admin /api/v1 /?token=1
""".split()


@pytest.mark.parametrize("client", CLIENTS)
def test_only_known_addresses_are_reads(client):
    reads = [
        path for path in HARMLESS + OTHERS if risk_of(client.replace("@", f"https://a.example:8443{path}")) == "read"
    ]
    assert reads == HARMLESS


def test_what_kubectl_passes_on_is_judged_alike():
    command = "kubectl get --raw '/api/v1/namespaces/shop/services/web:80/proxy@'"
    assert [path for path in HARMLESS + OTHERS if risk_of(command.replace("@", path)) == "read"] == HARMLESS


CASES = {
    "read": """
        curl "$BASE/healthz" -H "Authorization: Bearer $TOKEN"
        curl http://<host>:9200
        curl localhost:$PORT
        curl "http://$(hostname -i):8080/metrics"
        curl -G prometheus:9090/api/v1/query --data-urlencode 'query=sum(up{job="a"})' -d time=1
        http :9090/api/v1/query query==up Accept:application/json
        kubectl get --raw /apis/metrics.k8s.io/v1beta1/nodes
        kubectl get --raw=/metrics
        kubectl get --raw "/api/v1/nodes/$NODE/proxy/stats/summary"
        kubectl get -f https://a.example/web.yaml
        gh api repos/{owner}/{repo}/actions/runs
        az rest --url /subscriptions/1/resources?api-version=1
        echo | openssl s_client -connect a:443
    """,
    "unknown": """
        curl "$URL"
        curl "$URL/"
        curl <url>
        curl http://$TARGET
        curl http://a/$ACTION
        curl http://a/<action>/health
        curl "http://a/health?$QUERY"
        curl "${URL:-http://a/mend?}/health"
        URL='http://a/mend?x='; curl "$URL/health"
        curl https://hooks.example/
        curl -G http://a/ -d 'query=DROP TABLE a'
        curl -G http://a/status -d action=stop
        curl -G http://a/api/v1/query -d @file
        curl -K requests http://a/health
        curl http://a/health --next http://a/mend
        curl -H 'X-Original-URL: /mend' http://a/health
        curl -H @headers http://a/health
        curl dict://a:6379/info
        cat addresses | xargs curl
        wget -qO- -i addresses
        http a/status action==stop
        http $METHOD a/status
        kubectl get --raw "$PATH_TO_GET"
        kubectl get --raw /api/v1/namespaces/a/pods/b/exec?command=reboot
        kubectl get --raw /api/v1/namespaces/a/pods/$REST
        kubectl get -f http://a/job/deploy/build
        gh api "$URL"
        cat request | openssl s_client -connect a:443
        echo 'GET /mend' | openssl s_client -connect a:443
    """,
    "change": """
        curl -d a=b http://a/health
        wget http://a/health
        http POST a/health
        http a/health state=down
        echo '{}' | http a/health
        cat state.json | http a/health
        http a/health < state.json
    """,
    "destructive": """
        http DELETE a/orders
    """,
}


@pytest.mark.parametrize(
    ("command", "risk"), [(line.strip(), risk) for risk, text in CASES.items() for line in text.strip().split("\n")]
)
def test_requests(command, risk):
    assert risk_of(command) == risk


@pytest.mark.parametrize(
    ("command", "name", "harmless", "others"),
    [
        ("curl <url>/health", "url", ["https://a.example:8443", "a"], ["http://a/job/deploy/build", "a?mend=", "a#"]),
        ('curl "$URL/health"', "$URL", ["http://a/"], ["http://a/mend?"]),
        ("kubectl exec a -- wget -qO- http://<ip>:80/metrics", "ip", ["10.0.0.1"], ["a/mend?", "{a,b/mend?}"]),
        ("curl http://a/_cat/shards/<index>", "index", ["logs-2031.01"], ["../../mend", "..", "a?wipe"]),
        ("curl 'http://a/api/v1/query?query=<q>'", "q", ["sum(up)"], ["up&wipe=1"]),
        ("curl -G http://a/api/v1/query -d query=<q>", "q", ["up"], ["up&wipe=1"]),
        ("kubectl get --raw /api/v1/nodes/<node>/status", "node", ["node-1"], ["a/proxy/mend?"]),
    ],
)
def test_a_value_that_makes_another_request_raises_the_risk(command, name, harmless, others):
    assert risk_of(command) == "read"
    patterns = [pattern for field, pattern, _ in raising_values(command) if field == name]
    assert [value for value in harmless + others if any(re.match(each, value) for each in patterns)] == others
