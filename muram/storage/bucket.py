import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError, Boto3Error) as error:
        cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
        raise OSError(errno.EIO, f"The S3 bucket cannot be used ({cause})") from None


class BucketStorage(S3Storage):
    # A request may be waiting for a model, and boto3's own retries take minutes.
    client_config = Config(connect_timeout=3, read_timeout=20, retries={"max_attempts": 2, "mode": "standard"})
    # A larger download goes to a temporary file.
    max_memory_size = 16 * 2**20

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        # `open` downloads it now, and not at the first read.
        return super()._open(name, mode).open()

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    listdir = _as_os_error()(S3Storage.listdir)
