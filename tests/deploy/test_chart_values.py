"""What the chart makes of its values."""

import tomllib

import pytest

MODEL = {"id": "m", "base_url": "http://127.0.0.1:1/v1", "context_window": 1_000_000}
SOCKET_MODE = {"signing_secret": None, "app_token": "${SLACK_APP_TOKEN}"}


def config_text(objects):
    return objects["ConfigMap", "team-longthread"]["data"]["longthread.toml"]


def pod(objects, name):
    return objects["Deployment", name]["spec"]["template"]


@pytest.mark.parametrize(
    ("example", "values", "reason"),
    [
        ("small", {"replicas": 2}, "SQLite cannot be shared"),
        ("small", {"mode": "large"}, "needs PostgreSQL"),
        ("large", {"config": {"database_url": "sqlite:///data/x.db"}}, "needs PostgreSQL"),
        ("small", {"mode": "huge"}, "mode"),
        ("small", {"replica": 2}, "replica"),
        ("small", {"image": {"repository": ""}}, "No image is published"),
        ("small", {"config": {"models": []}}, "at least one model"),
        ("small", {"config": {"slack": None, "matrix": None}}, "slack, matrix or both"),
        ("small", {"config": {"models": [{"id": "m"}]}}, "context_window"),
        ("small", {"config": {"server": {"port": 80}}}, "config.server.port is set by the chart"),
        ("small", {"matrixStandby": True}, "needs mode: large"),
        ("small", {"copyDatabase": True}, "needs config.database_url"),
        ("large", {"copyDatabase": True}, "no other pod writes"),
        ("small", {"existingSecret": ""}, "config uses ${MATRIX_PASSWORD}"),
        ("small", {"ingress": {"enabled": True, "host": "example.org"}}, "signing_secret"),
        ("large", {"ingress": {"host": ""}}, "ingress.host"),
        ("large", {"config": {"slack": None}}, "Matrix has one owner"),
        ("large", {"replicas": 10, "config": {"slack": SOCKET_MODE}}, "10 Socket Mode connections"),
        ("large", {"persistence": {"accessMode": "ReadWriteOncePod"}}, "shares the owner's volume"),
        ("large", {"networkPolicy": {"from": []}}, "would shut out"),
        ("large", {"skills": {"volume": {"emptyDir": {}}}}, "either files or volume"),
        ("small", {"config": {"slack": {"bot_token": "hunter2"}}}, "slack.bot_token would lie"),
        ("small", {"config": {"models": [MODEL | {"api_key": "hunter2"}]}}, "models[0].api_key would lie"),
        ("large", {"config": {"database_url": "postgresql://me:hunter2@db/x"}}, "password would lie"),
    ],
)
def test_values_that_cannot_work_are_refused_with_a_reason(tools, example, values, reason):
    refused = tools.helm("template", example, values, check=False)
    assert refused.returncode
    assert reason in refused.stderr
    assert "hunter2" not in refused.stderr


def test_the_config_keeps_its_text_and_its_number_types(tools):
    prompt = 'Say "hi" <b> & {{ .Values }}\\n\n\t中文 😀'
    body = {"top_k": 40, "temperature": 0.5, "stop": [], "a.b": {"on": False}}
    given = {"system_prompt": prompt, "models": [MODEL | {"extra_body": body}]}
    config = tomllib.loads(config_text(tools.render("small", {"config": given})))
    assert {key: config[key] for key in given} == given
    assert type(config["models"][0]["extra_body"]["top_k"]) is int


def test_a_bare_off_is_an_effort_not_a_boolean(tools, tmp_path):
    values = tmp_path / "values.yaml"
    values.write_text(
        "config: {models: [{id: m, base_url: x, context_window: 128k, effort: off, efforts: {off: {n: 0}}}]}"
    )
    (model,) = tomllib.loads(config_text(tools.render("small", flags=["-f", values])))["models"]
    assert (model["effort"], list(model["efforts"])) == ("off", ["off"])


def test_the_keys_of_a_cache_are_passed_on(tools):
    model = {"id": "m", "base_url": "x", "context_window": 8192, "api": "messages"}
    model |= {"cache": "anthropic", "cache_ttl": "1h", "idle_compact_seconds": 3300}
    model |= {"prices": {"input": 3, "output": 15, "cached": 0.3, "cache_write": 3.75}}
    given = {"models": [model], "recall": {"embedding_model": "e", "embedding_price": 0.02}}
    config = tomllib.loads(config_text(tools.render("small", {"config": given})))
    assert {key: config[key] for key in given} == given


def test_the_large_mode_gives_each_platform_its_pods_and_only_matrix_the_volume(tools):
    objects = tools.render("large")
    for platform, source in [("slack", "emptyDir"), ("matrix", "persistentVolumeClaim")]:
        template = pod(objects, f"team-longthread-{platform}")
        (container,) = template["spec"]["containers"]
        assert f"--only={platform}" in container["args"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert source in next(each for each in template["spec"]["volumes"] if each["name"] == "data")
        service = objects["Service", f"team-longthread-{platform}"]
        assert service["spec"]["selector"] == template["metadata"]["labels"]
    (route,) = objects["Ingress", "team-longthread"]["spec"]["rules"][0]["http"]["paths"]
    assert (route["path"], route["backend"]["service"]["name"]) == ("/slack/events", "team-longthread-slack")


@pytest.mark.parametrize(("access", "same_node"), [("ReadWriteOnce", True), ("ReadWriteMany", False)])
def test_the_standby_runs_where_it_can_reach_the_volume(tools, access, same_node):
    objects = tools.render("large", {"persistence": {"accessMode": access}})
    assert ("affinity" in pod(objects, "team-longthread-matrix")["spec"]) == same_node


def test_a_changed_workspace_file_rolls_the_pods(tools):
    changed = tools.render("large", {"workspace": {"files": {"TEAM.md": "Give amounts in yen."}}})
    assert pod(changed, "team-longthread-slack") != pod(tools.render("large"), "team-longthread-slack")
