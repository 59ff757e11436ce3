"""The speed comparison behind `make bench`."""
