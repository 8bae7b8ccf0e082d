"""`python -m bindlens`."""

import sys

from bindlens.cli import main

if __name__ == "__main__":
    sys.exit(main())
