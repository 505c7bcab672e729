"""A message's way to its answer: ingest it, prepare the request, call the model, run tools, finish."""
