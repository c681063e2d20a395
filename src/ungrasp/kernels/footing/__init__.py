"""Pushing a part that stands on three unknown feet, with a tip that may creep."""
