"""The final model, its file, and applying it to new samples."""
