# shellcheck shell=bash
# The programs of bench/. Source this file from the top of the repository.
source scripts/lib/packages.sh

# run_bench PROGRAM [arguments]. It builds first, unless SLOPROBE_BINARY names a build to use.
run_bench() {
  need_packages "${PEER_PACKAGES[@]}" dnsmasq-base python3-yaml
  [[ -v SLOPROBE_BINARY ]] || scripts/build -DSLOPROBE_BENCH=ON >&2
  # It makes a network of its own, which takes root, if only inside a user namespace.
  local as_namespace_root=()
  ((EUID == 0)) || as_namespace_root=(unshare --map-root-user)
  PYTHONPATH=tests/e2e exec "${as_namespace_root[@]}" /usr/bin/python3 "bench/$1.py" "${@:2}"
}
