# shellcheck shell=bash
# For the checks that scripts/test-package runs in a bare root, which has neither curl nor Python.
set -euo pipefail
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR

get() (
  exec 3<>"/dev/tcp/127.0.0.1/$1"
  printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&3
  cat <&3
)

# Waits until the page at port $1 and path $2 has a line that matches $3.
await() {
  local deadline=$((SECONDS + 120))
  until grep -E "$3" < <(get "$1" "$2" 2>/dev/null) >/dev/null; do
    ((SECONDS < deadline)) || { echo "$2 never showed $3" >&2 && return 1; }
    sleep 0.2
  done
  echo "ok: $2 shows $3"
}

step() { echo "== $1"; }

# `set -e` ignores a command that starts with `!`.
fails() { ! "$@" 2>/dev/null; }
