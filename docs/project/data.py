"""Makes each rank's input, or checks each rank's output. Arguments: make|check RANKS."""

import os
import sys
from pathlib import Path

action, ranks = sys.argv[1], int(sys.argv[2])
for rank in range(ranks):
    sent, received = Path(f"input{rank}.bin"), Path(f"output{(rank + 1) % ranks}.bin")
    if action == "make":
        sent.write_bytes(os.urandom(4096))
        received.unlink(missing_ok=True)
    elif received.read_bytes() != sent.read_bytes():
        sys.exit(f"{received} is not {sent}")
if action == "check":
    print(f"all {ranks} outputs are right")
