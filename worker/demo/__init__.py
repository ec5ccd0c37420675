"""Generated reviews and votes with a known true quality, and the tour that `make demo` gives."""
