"""The bot accepts what the chart mounts into its pods."""

from pathlib import Path

import pytest
import yaml

from adapters.library.folders import FileLibrary
from longthread.config_file import load_config

EXAMPLES = sorted((Path(__file__).parents[2] / "helm/ci").glob("*-values.yaml"))
SECRETS = {
    "DEEPSEEK_API_KEY": "sk-1",
    "DATABASE_URL": "postgresql://longthread@127.0.0.1/longthread",
    "SLACK_BOT_TOKEN": "xoxb-1",
    "SLACK_APP_TOKEN": "xapp-1",
    "SLACK_SIGNING_SECRET": "1",
    "MATRIX_PASSWORD": "1",
}


def mount(objects, pod, root):
    """Lay out the pod's ConfigMaps as the kubelet does: in a hidden folder, with links into it."""
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for place in pod["containers"][0]["volumeMounts"]:
        folder = root / place["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        if source := volumes[place["name"]].get("configMap"):
            data = objects["ConfigMap", source["name"]]["data"]
            for item in source.get("items") or [{"key": key, "path": key} for key in data]:
                file = folder / "..2026" / item["path"]
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(data[item["key"]])
            (folder / "..data").symlink_to("..2026")
            for entry in (folder / "..2026").iterdir():
                (folder / entry.name).symlink_to(f"..data/{entry.name}")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_pod_of_an_example_finds_its_config_and_files(tools, tmp_path, monkeypatch, example):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    values = yaml.safe_load(example.read_text())
    objects = tools.render(values.get("mode", "small"))
    pods = {
        name: each["spec"]["template"]["spec"]
        for (kind, name), each in objects.items()
        if kind == "Deployment"
    }
    assert pods
    for name, pod in pods.items():
        root, (container,) = tmp_path / name, pod["containers"]
        mount(objects, pod, root)
        config = load_config(root / container["workingDir"].lstrip("/") / "longthread.toml")

        assert [model.id for model in config.models] == [model["id"] for model in values["config"]["models"]]
        assert [list(each.id) for each in config.channels] == [
            each["id"] for each in values["config"].get("channels", ())
        ]
        assert (config.server.host, config.server.port) == ("0.0.0.0", container["ports"][0]["containerPort"])
        assert {"name": "data", "mountPath": str(config.data_dir)} in container["volumeMounts"]
        folders = (config.workspace_dir, config.skills_dir)
        library = FileLibrary(*(folder and root / folder.relative_to("/") for folder in folders))
        assert library.findings == []
        assert [file.name for file in library.workspace] == list(values.get("workspace", {}).get("files", ()))
        assert len(library.skills) == len(values.get("skills", {}).get("files", ()))
