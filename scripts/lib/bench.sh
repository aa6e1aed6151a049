# shellcheck shell=bash
# The programs of bench/. Source this file from the top of the repository.
source scripts/lib/packages.sh
source scripts/lib/rig.sh

# run_bench PROGRAM [arguments]. It builds first, unless SLOPROBE_BINARY names a build to use.
run_bench() {
  need_packages "${PEER_PACKAGES[@]}" dnsmasq-base python3-pytest python3-yaml wrk
  [[ -v SLOPROBE_BINARY ]] || scripts/build -DSLOPROBE_BENCH=ON >&2
  exec_with_rig "bench/$1.py" "${@:2}"
}
