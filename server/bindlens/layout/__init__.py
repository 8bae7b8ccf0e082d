"""Layouts, and the ranges and byte packing from which allocators make them."""
