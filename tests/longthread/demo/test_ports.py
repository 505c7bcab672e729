import socket

import pytest

from longthread.demo.processes import free_port


def any_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_a_free_port_is_kept_for_whoever_asks_for_it_by_number():
    kept = [free_port() for _ in range(50)]
    assert set(kept).isdisjoint(any_port() for _ in range(5_000))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", kept[0]))
    socket.create_server(("127.0.0.1", kept[0])).close()
