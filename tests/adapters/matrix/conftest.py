from tests.support.matrix_adapter import either, plain

__all__ = ["either", "plain"]
