"""Merges the stages of a pipeline into its API's own description of what it binds."""
