"""Kafka clients, topics and message types."""
