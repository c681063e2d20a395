"""The Gymnasium environments' loops: PushT's world, a scene's rules, and pictures of both."""
