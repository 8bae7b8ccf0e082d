"""Tokens, expression trees and C's arithmetic, for `#if`, constants, types and function bodies."""
