from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.bot",
    "tests.support.combinations",
    "tests.support.endpoint",
    "tests.support.matrix",
    "tests.support.postgres",
    "tests.support.recall",
    "tests.support.slack.chat",
]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
