"""Triplet extraction in the caller's process, with the job's code and without Beam."""

from opinionflow.analysis.analyzer import analyze
from opinionflow.analysis.types import Analyses, Analysis, Triplet

__all__ = ["Analyses", "Analysis", "Triplet", "analyze"]
