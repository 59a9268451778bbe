"""Input discovery, format detection, schema inference and parsing of files into review records."""
