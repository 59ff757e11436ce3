"""From a model to a run record (§5)."""
