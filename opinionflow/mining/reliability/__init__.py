"""Reliability of feature-opinion pairs, computed by HITS."""
