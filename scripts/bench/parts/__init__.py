"""The parts of bench_table.py."""
