# shellcheck shell=bash
# For programs that use the rig of tests/e2e. Source this file from the top of the repository.

# Replaces this shell with Debian's Python, which has the packages. The rig makes a network of its
# own, which takes root, if only inside a user namespace.
exec_with_rig() {
  local as_namespace_root=()
  ((EUID == 0)) || as_namespace_root=(unshare --map-root-user)
  PYTHONPATH=tests/e2e exec "${as_namespace_root[@]}" /usr/bin/python3 "$@"
}
