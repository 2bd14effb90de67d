"""Graphviz keeps its state in globals, so one thread at a time may call it."""

import threading

GRAPHVIZ = threading.Lock()
