"""The service on Kafka: workers, topics, dead letters, metrics, health and the embedded broker."""
