"""Signing with an SSH key, and checking a signature against an OpenSSH allowed-signers file."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from scorecard.model.errors import UsageError
from scorecard.model.patterns import lazy_regex
from scorecard.runner.tools import run_tool
from scorecard.text.decoding import decode
from scorecard.text.files import read_input

NAMESPACE = "scorecard"
_PUBLIC_KEY = lazy_regex(r"(?<!\S)AAAA[A-Za-z0-9+/=]+")


def sign(contents: Sequence[bytes], key: Path) -> list[str]:
    """A signature for each. One process makes them all, so that it asks for the key's passphrase once."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        reply = run_tool("ssh-keygen", "-Y", "sign", "-f", key, "-n", NAMESPACE, *paths)
        if not reply.ok:
            raise UsageError(f"cannot sign with {key} ({reply.complaint}); name an SSH private key")
        return [path.with_suffix(".sig").read_bytes().decode() for path in paths]


def is_signed(content: bytes, signature: str, owners: str) -> bool:
    """Whether a key in the owners file signed it.

    Each line is tried alone: `find-principals` stops at the first with the key, whatever its namespaces.
    """
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        signature_file, one_owner = Path(folder, "signature"), Path(folder, "owner")
        signature_file.write_bytes(signature.encode())
        files: tuple[str | Path, ...] = ("-f", one_owner, "-s", signature_file)
        for line in _lines_with_its_key(signature, owners):
            one_owner.write_bytes(f"{line}\n".encode())
            for name in run_tool("ssh-keygen", "-Y", "find-principals", *files).output.decode().splitlines():
                if run_tool("ssh-keygen", "-Y", "verify", *files, "-I", name, "-n", NAMESPACE, stdin=content).ok:
                    return True
    return False


def _lines_with_its_key(signature: str, owners: str) -> Iterator[str]:
    """Only to spare a process for every other line. A signature holds its key, or a certificate and its authority's."""
    signed = _from_base64(re.sub(r"-----.*?-----", "", signature))
    for line in re.split(r"[\r\n]+", decode(read_input(Path(owners), owners))):
        if any(key and key in signed for key in map(_from_base64, _PUBLIC_KEY.findall(line))):
            yield line


def _from_base64(text: str) -> bytes:
    with suppress(ValueError):
        return base64.b64decode(text)
    return b""
