"""Each override of uvicorn's protocol, against a real server."""

import contextlib
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from rotordx.api.connection import CHECK_EVERY_S, PATIENCE_S, READ_AHEAD_BYTES
from tests.api.bodies import (
    ELLIPSE,
    assert_problem,
    noise,
    open_post,
    post_binary,
    post_json,
    read_response,
    read_status,
    verdict,
)
from tests.programs import program
from tests.servers import running_server, wait_until

H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("piece", [7, 10**6])
def test_every_request_that_offers_an_upgrade_is_answered_over_http_1(server, chunked, piece):
    signal = noise(400)
    expected = verdict(post_binary(server, "bearing", {"signal": signal, "unit": "g"}))
    body, framing = signal.tobytes(), b"Content-Length: 1600"
    if chunked:
        body, framing = b"640\r\n%s\r\n0\r\n\r\n" % body, b"Transfer-Encoding: chunked"
    head = b"POST /diagnose/bearing?unit=g HTTP/1.1\r\nHost: test\r\n%s%s\r\n" % (H2C, framing)
    request = head + b"Content-Type: application/octet-stream\r\n\r\n" + body
    with connect(server) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for _ in range(2):
            for at in range(0, len(request), piece):
                connection.sendall(request[at : at + piece])
            assert verdict(read_response(connection)) == expected
            connection.sendall(b"GET /health/live HTTP/1.1\r\nHost: test\r\n%s\r\n" % H2C)
            assert read_status(connection) == 200


def test_curl_with_http2_gets_its_diagnosis(server):
    request = post_json(server, "orbit", ELLIPSE).request
    command = [program("curl"), "--http2", "--noproxy", "*", "--json", "@-", str(request.url)]
    done = subprocess.run(command, input=request.content, capture_output=True, check=True)
    assert b'"fault":"unbalance"' in done.stdout


@pytest.mark.parametrize("size", [READ_AHEAD_BYTES, READ_AHEAD_BYTES + 4, 3 * READ_AHEAD_BYTES])
def test_a_body_past_the_read_ahead_is_taken_whole_or_dropped_whole(server, size):
    signal = noise(size // 4)
    expected = verdict(post_binary(server, "bearing", {"signal": signal}))
    head = b"POST /diagnose/bearing HTTP/1.1\r\nContent-Length: %d\r\n" % size
    with connect(server) as connection:
        connection.sendall(head + b"Content-Type: text/plain\r\n\r\n" + signal.tobytes())
        assert read_status(connection) == 415
        connection.sendall(head + b"Content-Type: application/octet-stream\r\n\r\n")
        connection.sendall(signal.tobytes())
        assert verdict(read_response(connection)) == expected


@pytest.mark.parametrize("line", [b"CONNECT / HTTP/1.1", b"not HTTP"])
def test_what_is_no_request_to_a_route_gets_400(server, line):
    with connect(server) as connection:
        connection.sendall(line + b"\r\nHost: test\r\n\r\n")
        assert read_status(connection) == 400


def test_endless_headers_are_cut_off(server):
    with pytest.raises(ConnectionError):
        open_post(server, length=0, headers=b"X-Filler: " + b"a" * 2**26)


@pytest.fixture
def own_server():
    """uvicorn logs an error on losing a pipelining client, and the shared log must have none."""
    with running_server() as started:
        yield started


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the peak")
def test_a_body_in_one_byte_chunks_is_read_a_little_at_a_time(own_server):
    def peak_mb():
        status = Path(f"/proc/{own_server.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1000

    signal = noise(250_000)
    expected = verdict(post_binary(own_server, "bearing", {"signal": signal}))
    before_mb = peak_mb()
    with open_post(own_server, length=None) as connection:
        connection.sendall(b"".join(b"1\r\n%c\r\n" % byte for byte in signal.tobytes()))
        connection.sendall(b"0\r\n\r\n")
        assert verdict(read_response(connection)) == expected
    # A million pieces at once take 70 MB.
    assert peak_mb() < before_mb + 20


def test_clients_that_stall_are_cut_off_and_slow_or_late_ones_are_not(own_server):
    server = own_server

    def is_open(client):
        held = psutil.Process(server.process.pid).net_connections()
        return client.getsockname() in [connection.raddr for connection in held]

    body = noise(20_000).tobytes()
    with (
        open_post(server, length=len(body)) as slow,
        open_post(server, length=1600) as mid_body,
        connect(server) as mid_headers,
        connect(server) as not_reading,
        connect(server) as late,
    ):
        mid_body.sendall(bytes(100))
        mid_headers.sendall(b"POST /diagnose/bearing HTTP/1.1\r\nHo")
        not_reading.sendall(b"GET /static/swagger/swagger-ui-bundle.js HTTP/1.1\r\n\r\n" * 20)
        wait_until(lambda: is_open(not_reading))
        time.sleep(PATIENCE_S / 2)
        slow.sendall(body[:-4])
        late.sendall(b"POST /diagnose/orbit HTTP/1.1\r\nContent-Length: 2\r\n\r\n")
        assert_problem(read_response(mid_body), 408, "body_timeout")
        time.sleep(CHECK_EVERY_S)
        slow.sendall(body[-4:])
        late.sendall(b"{}")
        assert (read_status(slow), read_status(late)) == (200, 422)
        for closed in (mid_body, mid_headers):
            with contextlib.suppress(ConnectionResetError):
                assert closed.recv(1) == b""
        wait_until(lambda: not is_open(not_reading), seconds=PATIENCE_S)
    wait_until(lambda: server.metric("rotordx_requests_in_flight") == 0)
