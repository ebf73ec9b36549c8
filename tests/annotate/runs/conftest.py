from tests.support.training import _quick_training, full_training  # noqa: F401
