"""Teaching the shipped model to write notes, and measuring them. All examples are model-written."""
