"""Development tools that the tests, the benchmarks and the Makefile share. They are not in the wheel."""
