"""The parts of scripts/prove.py."""
