"""Utilities around models."""
