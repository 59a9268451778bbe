"""The driver of `run` and `forget`: configuration, job submission and commit. It does not import Beam."""
