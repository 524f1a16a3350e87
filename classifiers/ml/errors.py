"""Apart from `base`, so that catching it loads no scikit-learn."""


class ModelError(Exception):
    """A model cannot be trained or loaded. The message tells an admin what to do."""
