# shellcheck shell=bash
# Finds or installs the programs that Debian does not package, and puts them on PATH.

KUBERNETES_PROGRAMS=(kube-apiserver kube-controller-manager helm coredns)

have_programs() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null || return 1
  done
}

# need_from_conda FOLDER 'PACKAGE...' PROGRAM...
need_from_conda() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sloprobe/$1 packages programs=("${@:3}")
  read -ra packages <<<"$2"
  have_programs "${programs[@]}" && return
  export PATH=$PATH:$prefix/bin
  have_programs "${programs[@]}" && return

  if ! have_programs micromamba; then
    echo "Not on PATH, and there is no micromamba to install them with: ${programs[*]}" >&2
    return 1
  fi
  echo "Installing from conda-forge into $prefix: ${programs[*]}" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" >/dev/null
}

# Never fails: without the programs those tests skip themselves, which CI counts as a failure.
need_kubernetes_programs() {
  need_from_conda kubernetes 'kubernetes-server=1.34 kubernetes-helm=4 coredns' \
    "${KUBERNETES_PROGRAMS[@]}" || echo "The Kubernetes tests will be skipped." >&2
}

need_actionlint() {
  need_from_conda actionlint actionlint actionlint
}
