"""The wizard, and the only importer of Qt."""
