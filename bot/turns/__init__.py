"""A message's way to its answer: admit it, prepare the request, call the model, run tools, reply."""
