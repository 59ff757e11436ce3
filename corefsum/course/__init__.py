"""What only the notebooks show: widgets, exercises, and the comparison with DGL."""
