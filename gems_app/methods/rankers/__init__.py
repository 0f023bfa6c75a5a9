"""A module for each way of selecting genes."""
