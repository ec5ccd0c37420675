"""The Redis store. Each module wraps one job; every write that must be atomic is a script in lua/."""
