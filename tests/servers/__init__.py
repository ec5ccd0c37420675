"""Private servers on free loopback ports, for tests that break or reconfigure them."""
