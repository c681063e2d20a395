"""Pictures of scenes, predictions and runs."""
