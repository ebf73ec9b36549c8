from tests.support.clock import later

__all__ = ["later"]
