"""The HTTP crawler behind `opinionflow crawl`."""
