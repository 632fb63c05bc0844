"""The address at which SHMEM's ranks meet."""

import socket


def free_bootstrap_address(host: str = "127.0.0.1") -> str:
    with socket.socket() as probe:
        probe.bind((host, 0))
        return f"tcp://{host}:{probe.getsockname()[1]}"
