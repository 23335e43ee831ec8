"""A package, so that the type checker finds planted.py beside it."""
