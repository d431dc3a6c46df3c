"""Settings whose name sounds secret, but whose value is a path, an address or a word that other text is full of.

The name and the value must both say so. In doubt it is a secret.
"""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import words_of

_PLAIN = lazy_regex(r"[\w.:/-]++", re.ASCII)
_PIECE = lazy_regex(r"[A-Za-z0-9]++")
# What a name ends in, as `words_of` spells it, and the values that are ordinary under it.
_ORDINARY = [
    (lazy_regex(name), lazy_regex(value))
    for name, value in (
        (
            r"_(?:REGION|ZONE|LOCATION|ALGORITHMS?|ALGO?|CIPHER|ENCODING|FORMAT|METHOD|VERSION|PROVIDER|BACKEND"
            r"|HOST|PORT|DOMAIN|ISSUER|AUDIENCE|SCOPES?|BUCKET|TABLE|NAMESPACE|LIFETIME|EXPIRES_IN|EXPIRATION)$",
            r".+",
        ),
        # Whoever knows the address of a webhook can use it, so only a bare host or a standard endpoint is ordinary.
        (
            r"^(?!.*HOOK).*(?<!SECRET)_UR[LI]$",
            r"https?://(?!.*hook)[^/]++(?:/?|/(?:.*/)?(?:(?:access_?)?tokens?|authorize|refresh|introspect|revoke"
            r"|login|keys|certs|jwks(?:\.json)?)/?)",
        ),
        (
            r"(?:KEY|CREDENTIALS?|SECRETS)$",
            r"[^:]+\.(?:json|jsonl|ya?ml|toml|ini|xml|txt|md|csv|tsv|xlsx|parquet|gz|zip|pem|key|pub|crt|p8|p12|jks)",
        ),
        (
            r"(?:^|_)(?:PROJECT|SPACE|ISSUE|ROUTING|MESSAGE|QUEUE|TOPIC|STREAM|SHARD|RECORD|LOCK|STATE)_KEY$",
            r"[A-Z_]++|[a-z_.:/-]++",
        ),
        # The key of a store may also be the one that opens it, so this asks more of the value.
        (r"(?:^|_)(?:REDIS|MEMCACHED?|KAFKA|S_3|GCS|ETCD|CONSUL)_KEY$", r"[a-z_.:/]++"),
    )
]


def is_ordinary(name: str, value: str) -> bool:
    if not _PLAIN.fullmatch(value) or any(map(_may_be_random, _PIECE.findall(value))):
        return False
    words = words_of(name)
    return any(names.search(words) and values.fullmatch(value) for names, values in _ORDINARY)


def _may_be_random(piece: str) -> bool:
    is_one_word = piece.isdecimal() or (piece.isalpha() and (piece[1:].islower() or piece.isupper()))
    return len(piece) >= (20 if is_one_word else 8)
