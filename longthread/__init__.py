"""The program: command line, config, wiring, HTTP server, schedule and demo."""
