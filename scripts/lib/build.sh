# shellcheck shell=bash
# Build folders. Source this file from the top of the repository.
source scripts/lib/packages.sh

# configure FOLDER [CMake arguments]. Warnings are errors in CI.
configure() {
  cmake -S . -B "$1" -G Ninja -DSLOPROBE_WERROR="${CI:-OFF}" "${@:2}" >/dev/null
}

# configure_sanitized FOLDER SANITIZERS. It has the unit tests too.
configure_sanitized() {
  configure "$1" -DCMAKE_BUILD_TYPE=Debug -DSLOPROBE_TESTS=ON -DSLOPROBE_SANITIZE="$2"
}
