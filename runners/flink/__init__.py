"""The Apache Flink backend."""
