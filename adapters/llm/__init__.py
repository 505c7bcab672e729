"""Models behind OpenAI's and Anthropic's APIs, and the local count of their tokens."""

import sys

# Importing httpx loads its command line too if Rich is installed, which costs 5 MB. This skips that part.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
