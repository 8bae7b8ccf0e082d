"""A host struct beside the part of a buffer that it fills."""
