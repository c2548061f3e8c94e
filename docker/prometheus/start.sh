#!/bin/sh
# Starts Prometheus with ROTORDX_API_KEY, which may be unset, in the file that prometheus.yml names.
# Prometheus expands no variable in its credentials, and Compose can't put a secret from the
# environment into a read-only container.
set -eu
(umask 077 && printf '%s' "${ROTORDX_API_KEY:-}" >"${TMPDIR:-/tmp}/rotordx-api-key")
exec prometheus "$@"
