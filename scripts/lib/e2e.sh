# shellcheck shell=bash
# The end-to-end tests. Source this file from the top of the repository.
source scripts/lib/packages.sh
source scripts/lib/kubernetes.sh

# Arguments go to pytest.
run_e2e_tests() {
  need_node_modules
  need_kubernetes_programs
  # The tests make namespaces of their own, which takes root, if only inside a user namespace.
  local as_namespace_root=()
  ((EUID == 0)) || as_namespace_root=(unshare --map-root-user)
  # They mostly wait, so two run on each core. Debian's Python has the packages.
  "${as_namespace_root[@]}" /usr/bin/python3 -m pytest --quiet \
    --numprocesses "$((2 * $(nproc)))" --dist loadfile "$@"
}
