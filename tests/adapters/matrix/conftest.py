from tests.support.matrix_adapter import either, encrypted, plain

__all__ = ["either", "encrypted", "plain"]
