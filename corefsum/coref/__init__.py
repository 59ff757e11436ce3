"""From dialogues to repaired coreference clusters (§3)."""
