"""Verification, feedback and consent."""
