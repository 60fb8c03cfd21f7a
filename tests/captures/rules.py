# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Makes rules from the values in dissected frames, and counts what each should match."""

import ipaddress
from collections import defaultdict, namedtuple

_ROCE = {"qp": 24, "pkey": 16, "opcode": 8, "ecn": 2}
_EITHER_LEVEL = {
    "eth": {"dst": 48, "src": 48, "type": 16, "vlan": 16},
    "mpls": {"entry": 32},
    "ipv4": {"src": 32, "dst": 32},
    "ipv4_ext": {"src": 32, "dst": 32, "proto": 8, "tos": 8, "ttl": 8, "flags": 3},
    "ipv6": {"src": 128, "dst": 128, "label": 20, "next": 8, "class": 8, "hops": 8},
    "tcp": {"src": 16, "dst": 16},
    "udp": {"src": 16, "dst": 16},
    "esp": {"spi": 32, "seq": 32},
    "roce": _ROCE,
    "rocev1": _ROCE,
    "rocev2": _ROCE,
}

# The width in bits of every field of every spec.
SPECS = {
    **_EITHER_LEVEL,
    "vxlan": {"vni": 24},
    "gre": {"flags": 16, "proto": 16, "key": 32},
    "gre,mpls": {"entry": 32},
    "udp,mpls": {"entry": 32},
    **{f"inner.{spec}": fields for spec, fields in _EITHER_LEVEL.items()},
}

# The spec that a rule on a whole frame leaves out, because another says the same and more.
_REDUNDANT = ("ipv4", "roce", "inner.ipv4", "inner.roce")
_MAX_MATCH_SPECS = 9
_VALUES_PER_FIELD = 12

# With no field, a term asks only for its header.
Term = namedtuple("Term", "spec field value mask", defaults=(None, 0, 0))


def _format(value, bits):
    if bits == 128:
        return str(ipaddress.IPv6Address(value))
    if bits == 48:
        return value.to_bytes(6, "big").hex(":")
    return hex(value)


def _word(term):
    if not term.field:
        return term.spec
    bits = SPECS[term.spec][term.field]
    return f"{term.spec}.{term.field}={_format(term.value, bits)}/{_format(term.mask, bits)}"


def text(rule):
    return ",".join(map(_word, rule))


def _matches(term, headers):
    header = headers.get(term.spec)
    if header is None or not term.field:
        return header is not None
    return term.field in header and not (header[term.field] ^ term.value) & term.mask


def expected(rule, frames):
    lengths = [f.length for f in frames if all(_matches(term, f.headers) for term in rule)]
    return len(lengths), sum(lengths)


def _masks(bits):
    full = (1 << bits) - 1
    return {"exact": full, "prefix": full ^ full >> (bits + 1) // 2, "scattered": full // 3}


def _spread(items):
    """Returns a few of the items, from all over the list."""
    return items[:: -(-len(items) // _VALUES_PER_FIELD) or 1]


def _field_rules(spec, field, values):
    for name, mask in _masks(SPECS[spec][field]).items():
        # 0 is what an absent header would read as, and a flipped bit is the nearest miss.
        tried = {0, *values, *(value ^ (mask & -mask) for value in values)}
        for value in sorted(tried):
            yield f"{spec}.{field} {name}", (Term(spec, field, value, mask),)


def _whole_frame_rule(headers):
    specs = [spec for spec in headers if spec not in _REDUNDANT and "," not in spec]
    return tuple(
        Term(spec, field, value, _masks(SPECS[spec][field])["exact"])
        for spec in specs[:_MAX_MATCH_SPECS]
        for field, value in headers[spec].items()
    )


def rules_for(frames):
    """Yields (kind, rule). Every kind comes up, whatever the frames hold."""
    seen = defaultdict(dict)
    for frame in frames:
        for spec, header in frame.headers.items():
            for field, value in header.items():
                seen[spec, field][value] = None

    for spec, fields in SPECS.items():
        yield spec, (Term(spec),)
        for field in fields:
            yield from _field_rules(spec, field, _spread(list(seen[spec, field])))
    for frame in _spread(frames):
        yield "whole frame", _whole_frame_rule(frame.headers)
