import json

from tests.support.bot import longthread, write_config


async def test_the_report_is_the_releases_and_adds_up(recording, slack_chat, endpoint, tmp_path):
    config = write_config(tmp_path, slack_chat.config, endpoint, database_url=await recording.load(tmp_path))
    status, output, errors = await longthread("report", "--config", config, "--format", "json")
    assert status == 0, errors

    columns = recording.report[0].keys()
    groupings = {line["by"] for line in recording.report}
    lines = [{key: line[key] for key in columns} for line in json.loads(output) if line["by"] in groupings]
    assert lines == recording.report
    for by in groupings:
        sums = {key: sum(line[key] for line in lines if line["by"] == by) for key in recording.provider}
        assert sums == recording.provider
