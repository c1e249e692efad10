"""Installs, uninstalls and checks crumbs, and reports its status."""
