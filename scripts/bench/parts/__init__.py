"""The parts of table.py and views.py."""
