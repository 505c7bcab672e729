"""The chart on a real API server, in namespaces that enforce the `restricted` pod security profile."""

import json
import uuid

import pytest

EVERY_OPTION = {
    "image": {"digest": "sha256:" + "0" * 64, "pullSecrets": ["registry"]},
    "env": [{"name": "EXTRA", "valueFrom": {"secretKeyRef": {"name": "other", "key": "extra"}}}],
    "workspace": {"files": {"团队 notes.md": "  indented\r\n"}},
    "skills": {"files": None, "volume": {"persistentVolumeClaim": {"claimName": "skills"}}},
    "ingress": {"className": "nginx", "annotations": {"example.org/a": "1"}},
    "networkPolicy": {"egress": [{"ports": [{"port": 443}]}]},
    "serviceMonitor": {"labels": {"release": "prometheus"}},
    "podLabels": {"team": "1", "app.kubernetes.io/component": "not the selector's"},
    "podAnnotations": {"example.org/b": "true"},
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [{"key": "spot", "operator": "Exists"}],
    "serviceAccountName": "default",
    "extraVolumes": [{"name": "roots", "configMap": {"name": "roots"}}],
    "extraVolumeMounts": [{"name": "roots", "mountPath": "/roots"}],
}


class Namespace:
    def __init__(self, cluster):
        self._cluster, self._name = cluster, uuid.uuid4().hex
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        metadata = {"name": self._name, "labels": labels}
        self.kubectl(
            "create", "-f", "-", stdin={"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
        )
        self.kubectl("create", "serviceaccount", "default")

    def kubectl(self, *arguments, **options):
        return self._cluster.run("kubectl", "-n", self._name, *arguments, **options)

    def deploy(self, example, values=None):
        """Install or upgrade, and give Helm's warnings."""
        return self._cluster.helm("upgrade", example, values, flags=["--install", "-n", self._name]).stderr

    def helm(self, *command):
        return self._cluster.run("helm", *command, "team", "-n", self._name).stdout

    def objects(self, kinds):
        items = json.loads(self.kubectl("get", kinds, "-o", "json").stdout)["items"]
        return {item["metadata"]["name"]: item for item in items}

    def refusals(self):
        """The profile is enforced on pods alone, so ask for each one as a controller would."""
        templates = [each["spec"]["template"] for each in self.objects("deployments").values()]
        assert templates
        pods = [
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": template["spec"]}
            for template in templates
        ]
        asked = {"apiVersion": "v1", "kind": "List", "items": pods}
        return self.kubectl("create", "--dry-run=server", "-f", "-", stdin=asked, check=False).stderr


@pytest.fixture
def namespace(cluster):
    return Namespace(cluster)


@pytest.mark.parametrize(
    ("example", "replicas"),
    [("small", {"team-longthread": 1}), ("large", {"team-longthread-slack": 3, "team-longthread-matrix": 2})],
)
def test_a_mode_installs_and_a_changed_config_rolls_its_pods(namespace, example, replicas):
    assert "PodSecurity" not in namespace.deploy(example)
    assert namespace.refusals() == ""
    before = namespace.objects("deployments")
    assert {name: each["spec"]["replicas"] for name, each in before.items()} == replicas

    namespace.deploy(example)
    unchanged = namespace.objects("deployments")
    namespace.deploy(example, {"config": {"language": "zh"}})
    changed = namespace.objects("deployments")
    for name in replicas:
        assert unchanged[name]["spec"]["template"] == before[name]["spec"]["template"]
        assert changed[name]["spec"]["template"] != before[name]["spec"]["template"]


def test_the_notes_send_the_doctor_to_the_pod_with_the_matrix_login(namespace):
    namespace.deploy("large")
    assert "exec deploy/team-longthread-matrix -- longthread doctor" in namespace.helm("get", "notes")


def test_a_pod_that_may_run_as_root_would_be_caught(namespace):
    assert "PodSecurity" in namespace.deploy("small", {"podSecurityContext": {"runAsNonRoot": False}})
    assert 'violates PodSecurity "restricted' in namespace.refusals()


def test_the_volume_lasts_through_growth_and_uninstalling(namespace):
    namespace.deploy("small")
    volume = namespace.objects("pvc")["team-longthread"]["metadata"]["uid"]

    namespace.deploy("small", {"copyDatabase": True, "config": {"database_url": "${DATABASE_URL}"}})
    assert namespace.refusals() == ""
    pod = namespace.objects("deployments")["team-longthread"]["spec"]["template"]["spec"]
    (copy,), (bot,) = pod["initContainers"], pod["containers"]
    assert copy["args"] == ["copy-database"]
    assert all(copy[key] == bot[key] for key in ("image", "envFrom", "workingDir", "volumeMounts"))

    namespace.deploy("large", {"matrixStandby": False})
    assert list(namespace.objects("pdb")) == ["team-longthread-slack"]
    assert "PodSecurity" not in namespace.deploy("large", EVERY_OPTION)
    assert namespace.refusals() == ""
    assert list(namespace.objects("pdb")) == ["team-longthread-matrix", "team-longthread-slack"]
    namespace.deploy("large", {"matrixStandby": False})
    assert list(namespace.objects("deployments")) == ["team-longthread-matrix", "team-longthread-slack"]

    namespace.helm("uninstall")
    assert not namespace.objects("deployments")
    kept = namespace.objects("pvc")["team-longthread"]["metadata"]
    assert (kept["uid"], kept.get("deletionTimestamp")) == (volume, None)
