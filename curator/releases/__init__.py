"""Releases and exports of a project's inventory."""
