"""Cluster specific opinions into named themes, and measure them. docs/themes.md describes the method."""
