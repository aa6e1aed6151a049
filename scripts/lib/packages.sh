# shellcheck shell=bash
# Installs what the scripts need from Debian's packages. Source this file, then call
# `need_packages "${BUILD_PACKAGES[@]}"`.

# What differs between releases: Debian 12's usual Boost is older than 1.81, and Debian 13 keeps
# old names of time zones, such as US/Eastern, in a package of their own.
BOOST_PACKAGE=libboost-dev
ZONE_PACKAGES=(tzdata tzdata-legacy)
if grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
  BOOST_PACKAGE=libboost1.81-dev
  ZONE_PACKAGES=(tzdata)
fi

# shellcheck disable=SC2034 # The scripts that source this file choose among the lists.
BUILD_PACKAGES=(
  ca-certificates ccache cmake g++ mold ninja-build pkg-config "${ZONE_PACKAGES[@]}"
  libabsl-dev "$BOOST_PACKAGE" libbrotli-dev libc-ares-dev libcli11-dev libcrypt-dev
  libcurl4-openssl-dev libfmt-dev libicu-dev libidn2-dev libldns-dev libprotozero-dev libpsl-dev
  libre2-dev libspdlog-dev libsqlite3-dev libssl-dev libyaml-cpp-dev nlohmann-json3-dev
  prometheus-cpp-dev zlib1g-dev
)
# shellcheck disable=SC2034
PEER_PACKAGES=(iproute2 nginx-light openssl prometheus-blackbox-exporter python3 python3-cryptography)
BUNDLE_PACKAGES=(binutils ca-certificates g++ netbase "${ZONE_PACKAGES[@]}")
TEST_LIBRARIES=(libgmock-dev libgtest-dev librapidcheck-dev)
# The tests have no network, so this holds what the scripts that they call would install.
# shellcheck disable=SC2034
TEST_PACKAGES=(
  "${PEER_PACKAGES[@]}" "${BUNDLE_PACKAGES[@]}" "${TEST_LIBRARIES[@]}"
  chromium chromium-driver dnsmasq-base etcd-server gnutls-bin libfaketime prometheus
  prometheus-alertmanager python3-bcrypt python3-brotli python3-django python3-grpcio
  python3-prometheus-client python3-pytest python3-pytest-xdist python3-selenium python3-websockets
  python3-yaml tinyproxy-bin victoria-metrics
)
# shellcheck disable=SC2034
LINT_PACKAGES=(clang-format-19 clang-tidy-19 flake8 git mypy python3-typeshed shellcheck)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "There is no sudo. Install those packages as root, then run this again." >&2
    return 1
  fi
}

# Debian starts a server as soon as it is installed, unless policy-rc.d forbids it.
install_without_starting_services() (
  local policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod +x "$policy"
  fi
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes -qq --no-install-recommends "$@" >/dev/null
)

# Nor should the next boot start servers that only the tests asked for.
disable_services_of() {
  command -v systemctl >/dev/null || return 0
  local package
  for package in "$@"; do
    case $package in
      nginx-light) as_root systemctl --quiet disable nginx ;;
      etcd-server) as_root systemctl --quiet disable etcd ;;
      prometheus | prometheus-alertmanager | prometheus-blackbox-exporter | victoria-metrics)
        as_root systemctl --quiet disable "$package"
        ;;
    esac || true
  done
}

need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system; assuming that these are installed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}" >&2
  as_root apt-get update -qq
  install_without_starting_services "${missing[@]}"
  disable_services_of "${missing[@]}"
}

# For the dashboards' schema and eslint. Call it from the top of the repository.
need_node_modules() {
  command -v npm >/dev/null || need_packages nodejs npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --ignore-scripts
}
