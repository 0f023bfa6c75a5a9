"""Compiled optimisers. They know arrays, and nothing of grids or settings."""
