"""Beam transforms: one thin PTransform for each step of the method."""
