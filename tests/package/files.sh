# shellcheck shell=bash
# What the package holds, in the eyes of systemd-analyze, man and lintian.
# shellcheck source=tests/package/helpers.sh
source /checks/helpers.sh

complaints=$(systemd-analyze verify sloprobe.service 2>&1)
[[ -z $complaints ]] || { echo "$complaints" >&2 && false; }
systemd-analyze security --offline=true --threshold=20 sloprobe.service | tail -n 1
[[ $(man sloprobe) == *--web.listen-address* ]]
ls /usr/share/bash-completion/completions/sloprobe /usr/share/sloprobe/{dashboards,rules}/* \
  /usr/share/doc/sloprobe/{README.md,docs/configuration.md,examples/minimal.yml} >/dev/null
# Only an upload to Debian's archive needs a changelog and a maintainer's real address.
lintian --allow-root --fail-on error,warning --suppress-tags no-changelog,bogus-mail-host /sloprobe.deb
