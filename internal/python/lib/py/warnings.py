"""Warnings do nothing."""
