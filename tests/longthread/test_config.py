import pytest

from longthread.config_file import ConfigError, load_config

MODEL = '[[models]]\nid = "big"\nbase_url = "http://127.0.0.1:1/v1"\ncontext_window = 128000\n'
SERVER = '[[mcp]]\nname = "a"\ncommand = "a"\n'
SECRET = "hunter2"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("UNSET", raising=False)
    monkeypatch.setenv("KEY", f"{SECRET}\n")

    def load(content):
        path = tmp_path / "longthread.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return load


@pytest.fixture
def faults(load):
    def faults(content):
        with pytest.raises(ConfigError) as caught:
            load(content)
        assert SECRET not in str(caught.value)
        return caught.value.faults

    return faults


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + MODEL,
        MODEL.replace("\n", "\r\n"),
        MODEL.replace("\n", " \t\n\n  "),
        MODEL.replace("models", "Models").replace("base_url", "BASE-URL"),
        MODEL.replace("[[models]]", "[models]"),
        MODEL.replace("128000", '"128K"'),
        MODEL.replace("128000", '"128,000"'),
        MODEL.replace('"big"', '" big "').replace("/v1", "/v1/"),
        'Language = "EN"\n' + MODEL,
        MODEL + '[cleanup]\ntimezone = " utc"',
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, saved):
    assert load(saved) == load(MODEL)


def test_variables_fill_any_string_and_free_tables_keep_their_keys(load):
    config = load(
        'system_prompt = "Write $${HOME} for $5"\n'
        + MODEL
        + 'api_key = "${KEY}"\nheaders.X-Key = "Token ${KEY}"\nextra_body.topK = ["${KEY}"]'
    )
    [model] = config.models
    assert config.system_prompt == "Write ${HOME} for $5"
    assert model.api_key.get_secret_value() == SECRET
    assert model.headers["X-Key"].get_secret_value() == f"Token {SECRET}"
    assert model.extra_body == {"topK": [f"{SECRET}\n"]}


def test_relative_paths_start_at_the_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    config = load(f'skills_dir = "~/skills"\n{MODEL}[[mcp]]\nname = "a"\ncommand = "a"\ncwd = "tools"')
    assert (config.data_dir, config.mcp[0].cwd) == (tmp_path / "data", tmp_path / "tools")
    assert load(MODEL + SERVER).mcp[0].cwd == tmp_path
    assert (str(config.skills_dir), config.workspace_dir) == ("/home/someone/skills", None)


FAULTS = [
    ("", "models: is missing."),
    ("models = []", "models: must not be empty."),
    (
        MODEL.replace("context_window", "contex_window"),
        "models[1].contex_window: is not a known key. Did you mean context_window?",
    ),
    (MODEL + 'cache_ttl = "1h"', 'models[1].cache_ttl: needs cache = "anthropic" or "openai"'),
    (MODEL + 'cache = "OpenAI"\ncache_ttl = "1H"', 'models[1].cache_ttl: must be "30m" or "12h"'),
    (MODEL + 'cache = "claude"\ncache_ttl = "1h"', "models[1].cache: must be"),
    (MODEL + "[slak]", "slak: is not a known key. Did you mean slack?"),
    (MODEL + 'language = "zh"', "models[1].language: is not a known key. It belongs at the top"),
    ("idle_days = 3\n" + MODEL, "idle_days: is not a known key. It belongs under [cleanup] or [[channels]]."),
    (MODEL + "input = 3", "models[1].input: is not a known key. It belongs under [models.prices]."),
    (MODEL + "[limits]\nper = 1", "limits.per: is not a known key. It belongs under [[limits.budgets]]."),
    (MODEL.replace("base_url", "url"), "models[1].url: is not a known key. Did you mean base_url?"),
    (MODEL + "command = 1", "models[1].command: is not a known key. The keys here are id, base_url,"),
    (
        MODEL + "[slack]\nbot_token = 'a'\napp_token = 'b'\nrooms = []",
        "slack.rooms: is not a known key. The keys here are bot_token,",
    ),
    (
        MODEL + "timezone = 'UTC'",
        "models[1].timezone: is not a known key. It belongs at the top of the file, above the first [table],"
        " or under [cleanup].",
    ),
    (MODEL + "[server]\nzzz = 1", "server.zzz: is not a known key. The keys here are host, port."),
    (MODEL + 'ID = "b"', "models[1].id: is given twice"),
    (MODEL.replace("128000", '"${UNSET}"'), "models[1].context_window: needs the environment variable UNSET"),
    (MODEL.replace("128000", '"lots"'), "models[1].context_window: must be a whole number."),
    (MODEL.replace("128000", "128"), "models[1].context_window: must be greater than or equal to 1024."),
    (MODEL.replace("http://", ""), "models[1].base_url: must be an address"),
    (MODEL.replace(":1/", ":99999/"), "models[1].base_url: has a host or a port"),
    (MODEL + "timeout_seconds = inf", "models[1].timeout_seconds: must be a number."),
    (MODEL + 'effort = "huge"', 'models[1].effort: must be "off", "minimal"'),
    (MODEL + "efforts.huge = {}", 'models[1].efforts.huge: must be "off", "minimal"'),
    (MODEL + "extra_body.since = 2025-01-01", "models[1].extra_body: holds a date"),
    (MODEL + MODEL.replace("big", "BIG"), 'models[2].name: "BIG" is taken'),
    (
        'default_model = "bigg"\n' + MODEL,
        'default_model: no model has the name or id "bigg". Did you mean big?',
    ),
    ('summary_model = "x"\n' + MODEL, 'summary_model: no model has the name or id "x". There are big.'),
    (MODEL + 'fallback = "bigg"', 'models[1].fallback: no model has the name or id "bigg". Did you'),
    (MODEL + 'fallback = "BIG"', "models[1].fallback: leads in a cycle: big → big."),
    (
        f'{MODEL}fallback = "two"\n{MODEL}name = "Two"\nfallback = "big"',
        "models[1].fallback: leads in a cycle: big → Two → big.",
    ),
    ('workspace_dir = ""\n' + MODEL, "workspace_dir: must not be empty."),
    (f'database_url = "mysql://me:{SECRET}@db"\n' + MODEL, "database_url: must look like postgresql://"),
    (f'database_url = "postgresql://me:{SECRET}"\n' + MODEL, "database_url: must look like postgresql://"),
    (MODEL + f'api_key = "{SECRET}”"', "models[1].api_key: holds a line break or a character outside ASCII"),
    (MODEL + f'api_key = ["{SECRET}"]', "models[1].api_key: must be text in quotes."),
    (MODEL + f"api_key = {SECRET}", "is not valid TOML: Invalid value (at line 5, column 11)."),
    (MODEL + f'headers.X = "{SECRET}\\nmore"', "models[1].headers.X: holds a line break"),
    (MODEL + f'headers."X: {SECRET}" = ""', "models[1].headers: has a name that"),
    (MODEL + '[cleanup]\nschedule = "daily"', "cleanup.schedule: must be a cron line"),
    (MODEL + '[cleanup]\ntimezone = "europe/berlim"', "Did you mean Europe/Berlin?"),
    (MODEL + '[[limits.budgets]]\nper = "person"\nperiod = "day"\nmoney = 5', "models[1].prices: is missing"),
    (MODEL + SERVER + SERVER, 'mcp[2].name: "a" is taken'),
    (MODEL + '[slack]\nbot_token = "${KEY}"', "slack: needs app_token"),
    (MODEL + '[slack]\nbot_token = "${KEY}"\napp_tokn = "a"', "Did you mean app_token?"),
    (MODEL + "tools =\u00a0true", "(at line 5, column 8). The character there is NO-BREAK SPACE."),
    (MODEL + f"api_key = “{SECRET}”", "The character there is LEFT DOUBLE QUOTATION MARK."),
    (MODEL.encode("utf-16"), "is not UTF-8 text"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message[:40] for _, message in FAULTS])
def test_one_fault_gives_one_plain_message(faults, content, message):
    [fault] = faults(content)
    assert message in fault


def test_all_faults_come_at_once(faults):
    found = faults(f'reply = "no"\ndefault_model = "x"\n{MODEL}api_key = "${{UNSET}}"\ntols = true')
    keys = {fault.partition(":")[0] for fault in found}
    assert keys == {"reply", "default_model", "models[1].api_key", "models[1].tols"}


def test_a_missing_file_points_to_init(tmp_path):
    with pytest.raises(ConfigError, match="longthread init"):
        load_config(tmp_path / "absent.toml")
