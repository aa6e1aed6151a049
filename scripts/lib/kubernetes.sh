# shellcheck shell=bash
# Finds or installs the programs of the Kubernetes tests, which Debian does not package. Source this
# file, then call `need_kubernetes_programs`.

have_kubernetes_programs() {
  local program
  for program in kube-apiserver helm coredns; do
    command -v "$program" >/dev/null || return 1
  done
}

# Never fails: without the programs those tests skip themselves, which CI counts as a failure.
need_kubernetes_programs() {
  have_kubernetes_programs && return
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sloprobe/kubernetes
  export PATH=$PATH:$prefix/bin
  have_kubernetes_programs && return

  local skip="The Kubernetes tests will be skipped: kube-apiserver, helm or coredns is not on PATH"
  if ! command -v micromamba >/dev/null; then
    echo "$skip, and there is no micromamba to install them with." >&2
    return
  fi
  echo "Installing kube-apiserver, helm and coredns from conda-forge into $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    'kubernetes-server=1.34' 'kubernetes-helm=4' coredns >/dev/null ||
    echo "$skip, and micromamba could not install them." >&2
}
