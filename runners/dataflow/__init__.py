"""The Google Cloud Dataflow backend."""
