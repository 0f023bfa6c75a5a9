"""Figures and tables of results, as the wizard shows them."""
