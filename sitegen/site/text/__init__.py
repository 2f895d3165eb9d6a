"""Descriptions, code and figures as they are shown."""
