"""What only `make` runs."""
