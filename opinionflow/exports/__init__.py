"""Export of a result table to CSV, XLSX or JSON Lines."""
