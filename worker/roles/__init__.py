"""The three roles of the daemon: ingest, train and refresh."""
