"""Finds credentials in text. `base.redact` is the way in."""
