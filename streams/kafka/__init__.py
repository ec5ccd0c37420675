"""Kafka: its clients, the consumer that feeds ingest, dead letters, and sending files."""
