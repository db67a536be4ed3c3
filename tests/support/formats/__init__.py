"""Writers of sample files in each format, for the tests and for the fuzzers' seeds."""
