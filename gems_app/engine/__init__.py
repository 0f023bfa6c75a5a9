"""Nested cross-validation: from a Dataset and a Plan to a Study."""
