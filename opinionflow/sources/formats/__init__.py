"""One `RowReader` for each file format, and format detection."""
