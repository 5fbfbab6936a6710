"""Load and crash tests of `docent serve` against the test suite's loopback Bot API server."""
