"""Forms for Jupyter."""
