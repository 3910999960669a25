"""What the reader has to fill in, and which label of an alert it means."""

import pytest

from mkdocs_service_catalog.runbooks.fields import fields_of


def labels(*commands):
    return {field.name: field.label for fields in fields_of(commands).values() for field in fields}


@pytest.mark.parametrize(
    ("commands", "names"),
    [
        (["kubectl describe pv $PV", 'ls "${data_dir}/x" ${WAL:?set it}'], ["$PV", "$data_dir", "$WAL"]),
        (["ls $HOME $PWD $1 $? $$ $RANDOM $KUBECONFIG ${TMPDIR} $XDG_CONFIG_HOME"], []),
        (["kubectl exec db-0 -- sh -c 'psql -U $POSTGRES_USER'", 'kubectl exec db-0 -- sh -c "ls \\$PGDATA"'], []),
        (['kubectl exec db-0 -- sh -c "ls $PGDATA"'], ["$PGDATA"]),
        (["cat <<'END'\n$A\nEND", "cat <<END\nname: $B\nEND"], ["$B"]),
        (["export A=1; B=$(date)", "read -r C D", "for e in 1 2; do echo $A $B $C $D $e $F; done"], ["$F"]),
        (["mapfile -t pods < list", "printf -v day %s 1", "echo ${ZONE:=a} $ZONE $pods $day"], []),
        (["echo ${NS:-shop}"], []),
        (["kubectl get pods -l app=web", "echo $app"], ["$app"]),
        (["REGION=north report", "echo $REGION"], ["$REGION"]),
        (['export TOKEN="$TOKEN"'], ["$TOKEN"]),
        (["POD=<pod>", "kubectl logs $POD"], ["pod"]),
    ],
)
def test_a_variable_that_nothing_sets_is_a_field(commands, names):
    assert list(labels(*commands)) == names


def test_a_field_covers_its_text_exactly():
    command = 'echo é "$A $B" "  ${C}"<x y>'
    fields = fields_of([command])[command]
    assert [command.encode()[field.start : field.end] for field in fields] == [b"$A", b"$B", b"${C}", b"<x y>"]
    assert [field.quoting for field in fields] == ["double", "double", "double", "bare"]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["kubectl -n $NS describe deployment $NAME"], {"$NS": "namespace", "$NAME": "deployment"}),
        (["kubectl rollout history statefulsets.apps ${NAME}"], {"$NAME": "statefulset"}),
        (['sudo oc get -o yaml "ds/$NAME"'], {"$NAME": "daemonset"}),
        (["kubectl logs -f <name> -c <container-name>"], {"name": "pod", "container-name": "container"}),
        (["kubectl drain <name>"], {"name": "node"}),
        (
            ["kubectl describe pv $PV", "kubectl get pvc <my-pvc>"],
            {"$PV": "persistentvolume", "my-pvc": "persistentvolumeclaim"},
        ),
        (["kubectl describe jobs $JOB"], {"$JOB": "job_name"}),
        (["kubectl get pods -l job-name=<job>"], {"job": "job_name"}),
        (["flux reconcile hr <name>"], {"name": "name"}),
        (["argocd app get <name>"], {"name": "name"}),
        (["ssh <instance> df <mountpoint>"], {"instance": "instance", "mountpoint": "mountpoint"}),
        (["NODE=<instance label from alert>", "kubectl get node $NODE"], {"instance label from alert": "instance"}),
        (["DISK='<value of device label from alert>'"], {"value of device label from alert": "device"}),
        (["export POD=<name>"], {"name": "pod"}),
        (["NAME=<name>", "kubectl get sts $NAME"], {"name": "statefulset"}),
    ],
)
def test_a_field_means_a_label(commands, expected):
    assert labels(*commands) == expected


@pytest.mark.parametrize(
    "commands",
    [
        ["kubectl describe pod $POD_FROM_JOB"],
        ["kubectl cordon <other-node>"],
        ["kubectl get secret $NAME"],
        ["echo $NAME"],
        ["kubectl get pod $NAME-0"],
        ["kubectl get deployment $NAME", "kubectl get pod $NAME"],
        ["kubectl delete pvc/<pod>"],
        ["kubectl rollout restart deployment/<service>"],
        ["kubectl create job <job-name> --from=cronjob/report"],
        ["NEW_POD=<name>"],
        ["X=<pod>", "kubectl get node $X"],
        ["systemctl restart <service>"],
        ["aws rds reboot-db-instance --db-instance-identifier <instance>"],
    ],
)
def test_no_label_where_it_could_be_wrong(commands):
    assert set(labels(*commands).values()) == {""}
