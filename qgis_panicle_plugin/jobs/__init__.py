"""One module for each command. Its job reads the inputs, calls the workflow, and writes."""

from .startup import import_readers_without_pandas

import_readers_without_pandas()
