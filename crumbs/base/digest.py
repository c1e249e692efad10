"""Short content hashes, without the cost of loading OpenSSL."""

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def digest(data: bytes | str, size: int = 8) -> bytes:
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=size).digest()
