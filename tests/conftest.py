import gc

from hypothesis import HealthCheck, settings

gc.set_threshold(50_000)  # imports and each new service make many objects, and few of them are garbage

pytest_plugins = [
    "tests.support.bot",
    "tests.support.combinations",
    "tests.support.endpoint",
    "tests.support.matrix",
    "tests.support.mcp_fixtures",
    "tests.support.postgres",
    "tests.support.recall",
    "tests.support.slack.chat",
]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
