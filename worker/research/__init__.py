"""`reqe evaluate`: the protocols that compare methods on a file, and the papers' baselines."""
