"""Render a result as one self-contained HTML file. docs/report.md describes the page."""
