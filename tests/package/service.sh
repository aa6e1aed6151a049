# shellcheck shell=bash
# With systemd and man installed: checks the unit, the package's other files, and its removal.
# shellcheck source=tests/package/helpers.sh
source /checks/helpers.sh

complaints=$(systemd-analyze verify sloprobe.service 2>&1)
[[ -z $complaints ]] || { echo "$complaints" >&2 && false; }
systemd-analyze security --offline=true --threshold=20 sloprobe.service | tail -n 1
[[ $(systemctl is-enabled sloprobe.service) == enabled ]]
[[ $(man sloprobe) == *--web.listen-address* ]]
ls /usr/share/bash-completion/completions/sloprobe /usr/share/sloprobe/{dashboards,rules}/* \
  /usr/share/doc/sloprobe/{docs/configuration.md,examples/minimal.yml}

dpkg --install /sloprobe.deb
grep -q 'name: website, url' /etc/sloprobe/sloprobe.yml
dpkg --purge sloprobe
[[ ! -e /etc/sloprobe && ! -L /etc/systemd/system/multi-user.target.wants/sloprobe.service ]]
[[ -n $(ls /var/lib/sloprobe) ]]
