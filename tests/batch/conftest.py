from tests.batch.forcing import kernel, native

__all__ = ["kernel", "native"]
