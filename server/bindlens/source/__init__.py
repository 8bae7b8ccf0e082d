"""Shader files, and the preprocessor that turns them into text for the parser."""
