"""The product: the model, the roles that run it on a stream, and the command line."""
