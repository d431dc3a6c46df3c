"""Encrypts an export in memory, as an age file."""

from collections.abc import Callable, Sequence

from scorecard.model.errors import UsageError

_PUBLIC_KEY = "give one public key: `age1…`, `ssh-ed25519 …`, or `ssh-rsa …` of 2048 to 4096 bits"


def encrypter(recipients: Sequence[str]) -> Callable[[bytes], bytes]:
    """A function that encrypts for these keys, which are checked at once. No error quotes one: it may be a secret."""
    try:
        import pyrage
    except ImportError:
        raise UsageError(
            "--encrypt-to needs pyrage; install scorecard with its extra: pip install '.[encrypt]'"
        ) from None
    keys = []
    for number, recipient in enumerate((each.strip().removeprefix("\ufeff") for each in recipients), 1):
        which = f"--encrypt-to number {number}" if len(recipients) > 1 else "--encrypt-to"
        if "AGE-SECRET-KEY-" in recipient.upper() or "PRIVATE KEY" in recipient:
            raise UsageError(
                f"{which} is a secret key; give its public key, which `age-keygen -y FILE` or "
                "`ssh-keygen -y -f FILE` prints"
            )
        if "\n" in recipient:
            # All after an SSH key is read as its comment, so a second key would be dropped in silence.
            raise UsageError(f"{which} has several lines; repeat the option for each public key")
        kind = pyrage.ssh if recipient.startswith("ssh-") else pyrage.x25519
        try:
            keys.append(kind.Recipient.from_str(recipient))
        except pyrage.RecipientError:
            raise UsageError(
                f'{which} is no key that age takes; {_PUBLIC_KEY}. For one in a file, write "$(cat FILE)"'
            ) from None
    return lambda content: bytes(pyrage.encrypt(content, keys))
