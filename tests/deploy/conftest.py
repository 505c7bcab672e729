"""Helm, and a real Kubernetes API server with no nodes: it checks every object but runs no pod."""

import json
import os
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from longthread.demo.processes import free_port

CHART = Path(__file__).parents[2] / "helm"
SERVICE_MONITOR = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "servicemonitors.monitoring.coreos.com"},
    "spec": {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
                },
            }
        ],
    },
}


def _program(name):
    if found := shutil.which(name):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is not on PATH; scripts/test installs it with micromamba")


class Tools:
    """Runs helm and kubectl with a home of their own, so they can never find the user's cluster."""

    def __init__(self, home):
        self.home = home

    def run(self, program, *arguments, stdin=None, check=True):
        done = subprocess.run(
            [_program(program), *arguments],
            env={"HOME": str(self.home), "KUBECONFIG": str(self.home / "kubeconfig")},
            input=json.dumps(stdin, ensure_ascii=False),
            capture_output=True,
            encoding="utf-8",
        )
        assert not (check and done.returncode), done.stderr
        return done

    def helm(self, command, example, values=None, *, flags=(), check=True):
        """`helm COMMAND` on the chart, with one of its examples and `values` laid over that."""
        example_file = CHART / "ci" / f"{example}-values.yaml"
        arguments = [command, "team", CHART, "-f", example_file, "-f", "-", *flags]
        return self.run("helm", *arguments, stdin=values or {}, check=check)

    def render(self, example, values=None, **options):
        objects = yaml.safe_load_all(self.helm("template", example, values, **options).stdout)
        return {(each["kind"], each["metadata"]["name"]): each for each in objects if each}


@pytest.fixture
def tools(tmp_path):
    return Tools(tmp_path)


@contextmanager
def _serving(program, folder, **flags):
    command = [_program(program), *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]
    with (
        (folder / f"{program}.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    tools, token = Tools(home), secrets.token_hex()
    port = free_port()
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    server = f"https://127.0.0.1:{port}"
    tools.run("openssl", "genrsa", "-out", home / "accounts.key", "2048")
    (home / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    trust = {"server": server, "certificate-authority": "certs/apiserver.crt"}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": trust}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (home / "kubeconfig").write_text(json.dumps(kubeconfig))
    with (
        _serving(
            "etcd",
            home,
            listen_client_urls=etcd,
            advertise_client_urls=etcd,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
            unsafe_no_fsync="true",  # on a busy disk, its requests would time out
        ),
        _serving(
            "kube-apiserver",
            home,
            etcd_servers=etcd,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            endpoint_reconciler_type="none",
            cert_dir="certs",
            token_auth_file="tokens.csv",
            authorization_mode="RBAC",
            service_account_key_file="accounts.key",
            service_account_signing_key_file="accounts.key",
            service_account_issuer=server,
            service_cluster_ip_range="10.96.0.0/24",
        ) as apiserver,
    ):

        def wait_until_served(what):
            while tools.run("kubectl", "get", what, check=False).returncode:
                assert apiserver.poll() is None, (home / "kube-apiserver.log").read_text()[-2000:]
                time.sleep(0.3)

        wait_until_served("--raw=/readyz")
        tools.run("kubectl", "create", "-f", "-", stdin=SERVICE_MONITOR)
        wait_until_served("servicemonitors")  # a kind is established a moment before Helm can discover it
        yield tools
