"""Starts the wavescan command, which a wheel has in this folder.

The program cannot lie in the environment's bin/, since from there no fixed path leads to the libraries that the wheel
carries. This package is apart from `wavescan` so that the command does not wait for NumPy to load.
"""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "wavescan"), sys.argv)
