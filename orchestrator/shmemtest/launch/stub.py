"""What mpiexec starts for each rank under a fork server: hands over its place in MPI, and waits.

It is run as a script without site-packages, and imports next to nothing.
"""

import _socket
import os
import sys


def main() -> None:
    server = _socket.socket(fileno=int(sys.argv[1]))
    variables = (b"=".join(pair) for pair in os.environb.items())
    from_mpiexec = [entry for entry in variables if entry.startswith((b"PMI_", b"MPI_"))]
    # The pipe ends with the supervisor, and mpiexec must see a process for as long.
    reader, writer = os.pipe()
    files = b"".join(n.to_bytes(4, sys.byteorder) for n in (int(os.environ["PMI_FD"]), writer))
    server.sendmsg([b"\0".join(from_mpiexec)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, files)])
    # The server takes the end of this socket for the end of mpiexec.
    server.close()
    os.close(writer)
    os.read(reader, 1)


if __name__ == "__main__":
    main()
