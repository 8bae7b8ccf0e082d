"""Rust. Only a `repr` gives a struct a layout that can be known."""
