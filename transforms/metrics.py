"""Beam counters, which the Flink and Dataflow consoles display. They do not affect the result."""

from apache_beam.metrics import Metrics

NAMESPACE = "opinionflow"

# Records read from the input files, including known and forgotten ones.
RECORDS_READ = Metrics.counter(NAMESPACE, "records_read")
# Records that the extractor processed in this job, including re-mined ones. Reused facts are not counted.
RECORDS_MINED = Metrics.counter(NAMESPACE, "records_mined")
# Ingested records that end in `rejects`. A duplicate is detected after mining, so it is in both counters.
RECORDS_REJECTED = Metrics.counter(NAMESPACE, "records_rejected")
