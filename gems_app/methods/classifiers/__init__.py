"""A module for each classifier, or family of classifiers."""
