"""Input size limits, documented in docs/input.md. All are far above the sizes of real input."""

MAX_REVIEW_CHARACTERS = 100_000
MAX_ROW_CHARACTERS = 4_000_000
MAX_JSON_DEPTH = 64

# Formats that are loaded into memory rather than streamed.
MAX_JSON_BYTES = 128 * 2**20
MAX_HTML_BYTES = 32 * 2**20
MAX_WORKBOOK_BYTES = 256 * 2**20  # uncompressed
MAX_SHEET_CELLS = 10_000_000  # row count times column count, including empty cells

# Review text compresses by a factor of 3 to 10.
MAX_COMPRESSION_RATIO = 200
RATIO_CHECK_THRESHOLD_BYTES = 256 * 2**20  # up to this uncompressed size, any ratio is accepted
MAX_ARCHIVE_DEPTH = 4
