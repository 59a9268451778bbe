"""Record identity: ingestion, deduplication, erasure, counts and their validation."""
