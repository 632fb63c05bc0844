"""The address at which SHMEM's ranks meet."""

import socket


def free_bootstrap_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"
