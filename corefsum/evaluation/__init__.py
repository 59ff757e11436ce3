"""Measures of summaries (§6, §7)."""
