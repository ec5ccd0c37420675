"""The outside world: events, Kafka, review files and the Redis store. Never imports `worker`."""
