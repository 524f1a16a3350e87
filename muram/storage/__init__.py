"""Where models and uploads are kept. Either kind fails only with OSError, and leaves no half-written file."""
