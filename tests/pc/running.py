"""Build with PC, whatever the default search."""

from functools import partial

import tetradic

pc = partial(tetradic.build, search="pc")
