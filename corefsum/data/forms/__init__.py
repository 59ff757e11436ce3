"""A reader for each form in which people keep a chat."""
