"""WGSL's declarations, as the same records that the other languages give."""
