"""Expanded text to plain declaration records. No tree-sitter node leaves this package."""
