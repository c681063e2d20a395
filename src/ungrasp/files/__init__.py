"""Reading and writing scenes, logs and meshes."""
