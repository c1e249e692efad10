"""Draws the pages that stand alone and have no scripts: the dashboard and the graph."""
