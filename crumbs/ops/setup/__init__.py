"""Wiring agents, changing settings, and saying what state things are in."""
