"""Imports other tools' notes and rules, and exports and restores whole homes."""
