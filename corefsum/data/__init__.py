"""From files to dialogues."""
