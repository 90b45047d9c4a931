"""Fail on an include of a higher layer: check_layers.py SRC LAYER..., lowest first."""

import re
import sys
from pathlib import Path

root, layers = Path(sys.argv[1]), sys.argv[2:]
faults = [
    f"{path}: includes {name}, of a higher layer"
    for position, layer in enumerate(layers)
    for path in (root / layer).rglob("*")
    if path.suffix in (".cpp", ".h")
    for name in re.findall(r'(?m)^#\s*include "([^"]+)"', path.read_text())
    if name.split("/")[0] in layers[position + 1 :]
]
sys.exit("\n".join(faults) or None)
