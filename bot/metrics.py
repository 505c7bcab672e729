"""The figures behind /metrics. No label names a person, a channel or a thread."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

TURNS = Counter("longthread_turns", "Answers, by how they ended.", ["platform", "outcome"], registry=REGISTRY)
FIRST_TOKEN = Histogram(
    "longthread_first_token_seconds",
    "From calling a model to its first text.",
    ["model"],
    buckets=(0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 120),
    registry=REGISTRY,
)
TOKENS = Counter(
    "longthread_tokens", "Input, cached, cache-write and output tokens.", ["model", "kind"], registry=REGISTRY
)
COST = Counter("longthread_cost", "Cost, as stated or from the prices.", ["model"], registry=REGISTRY)
COMPACTIONS = Counter(
    "longthread_compactions", "Compactions, by how they ended.", ["outcome"], registry=REGISTRY
)
ERRORS = Counter("longthread_errors", "Failures, by kind.", ["kind"], registry=REGISTRY)
QUEUE_DEPTH = Gauge("longthread_queue_depth", "Unfinished jobs, on all replicas.", registry=REGISTRY)
QUEUE_AGE = Gauge("longthread_queue_age_seconds", "The age of the oldest unfinished job.", registry=REGISTRY)
