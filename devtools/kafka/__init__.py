"""Apache Kafka on loopback, started from the jars that pom.xml pins."""
