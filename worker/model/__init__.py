"""The quality model and its trainer. Arrays in, arrays out: no servers, settings or clock."""
