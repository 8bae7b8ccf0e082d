"""The reflection model that allocators end in, and the steps that they share to make it."""
