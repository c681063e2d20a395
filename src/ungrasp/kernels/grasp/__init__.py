"""Scoring the places at which an object could be grasped, among its neighbours."""
