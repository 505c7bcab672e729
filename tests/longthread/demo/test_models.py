"""Which model the demo uses, and the config that it writes for it."""

import pytest

from longthread.config_file import load_config
from longthread.demo.models import local_model, own_model
from longthread.demo.processes import DemoError

URL = "http://127.0.0.1:1/v1"
PLATFORM = '[slack]\nbot_token = "xoxb-1"\napp_token = "xapp-1"\n'


@pytest.fixture
def config_of(tmp_path, monkeypatch):
    def load(model):
        file = tmp_path / "longthread.toml"
        file.write_text(model.settings + PLATFORM)
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        return load_config(file)

    return load


def test_the_local_model_writes_its_summaries_under_a_grammar(config_of):
    config = config_of(local_model(1))
    assert config.find_model(config.summary_model).extra_body["grammar"].startswith("root ::= ")


@pytest.mark.parametrize("environment", [{}, {"OPENAI_API_KEY": "sk-1"}, {"OPENAI_MODEL": " "}])
def test_the_local_model_serves_unless_another_is_named(environment):
    assert own_model(environment) is None


@pytest.mark.parametrize("environment", [{"OPENAI_MODEL": "m"}, {"OPENAI_BASE_URL": URL}])
def test_half_a_choice_is_refused(environment):
    with pytest.raises(DemoError, match="Set both"):
        own_model(environment)


@pytest.mark.parametrize("key", ["", 'sk-"\\1'])
def test_the_choice_reaches_the_bot_as_given_and_the_key_is_not_written(config_of, key):
    model = own_model({"OPENAI_BASE_URL": f" {URL}/\r", "OPENAI_MODEL": 'org/"m"{x}', "OPENAI_API_KEY": key})
    roomy, snug = config_of(model).models
    assert roomy.context_window > snug.context_window
    assert (snug.id, snug.base_url) == ('org/"m"{x}', URL)
    assert (snug.api_key.get_secret_value() if snug.api_key else "") == key
    assert "sk-" not in model.settings
