"""From clusters to token links, and the models that read them (§4)."""
