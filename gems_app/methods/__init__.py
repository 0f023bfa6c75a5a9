"""Preprocessing, gene ranking and classifiers: arrays in, arrays out."""
