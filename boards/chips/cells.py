"""Questions about the nets of a yosys JSON module."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

from .base import Json

# A net's number, or a constant: "0", "1" or "x".
Net = int | str
OPEN = "x"
"""nextpnr takes a pin with this on it as not connected."""


def readers(module: Json) -> Counter[Net]:
    """How many cell inputs and ports each net has."""
    counts = Counter(net for port in module["ports"].values() for net in port["bits"])
    for cell in module["cells"].values():
        for port, nets in cell["connections"].items():
            if cell["port_directions"][port] != "output":
                counts.update(nets)
    return counts


def fresh_nets(module: Json) -> Iterator[int]:
    """Numbers that no net has."""
    named = (wire["bits"] for wire in module["netnames"].values())
    wired = (nets for cell in module["cells"].values() for nets in cell["connections"].values())
    numbers = (net for nets in (*named, *wired) for net in nets if isinstance(net, int))
    return count(1 + max(numbers, default=1))
