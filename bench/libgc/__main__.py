"""What bench/libgc/run starts."""

import sys

from .main import main

sys.exit(main())
