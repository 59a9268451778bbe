"""`python -m training` trains the extractor."""

import sys

from training.extractor.cli import main

if __name__ == "__main__":
    sys.exit(main())
