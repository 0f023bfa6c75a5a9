"""Figures, tables and sentences made from a Study. No Qt, no pyplot."""
