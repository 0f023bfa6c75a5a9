"""From the values in a file to the values that a classifier sees."""
