"""The parts of table.py."""
