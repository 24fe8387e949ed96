"""`python -m rigorous_calib` is the same program as `rigorous-calib`."""

import sys

from ._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
