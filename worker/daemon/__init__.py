"""The process around the roles: threads, retries, signals, logs, metrics and probes."""
