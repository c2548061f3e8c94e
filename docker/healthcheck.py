"""The image's health check: exits 0 if the service in this container is ready."""

import os
import sys
from http.client import HTTPConnection

# Unlike urllib, this ignores the proxy variables that Docker may set in a container.
connection = HTTPConnection("127.0.0.1", int(os.environ["ROTORDX_PORT"]), timeout=4)
try:
    connection.request("GET", "/health/ready")
    status = connection.getresponse().status
except OSError as error:
    sys.exit(f"The service does not answer: {error}")
if status != 200:
    sys.exit(f"The service is not ready: status {status}")
