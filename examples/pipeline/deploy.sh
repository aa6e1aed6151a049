#!/usr/bin/env bash
# Deploys if the targets can afford it, and keeps the deploy's downtime out of their SLOs.
#
#   export SLOPROBE_SERVER=http://sloprobe.monitoring.svc:9115
#   deploy.sh checkout search -- helm upgrade shop charts/shop --wait
#   deploy.sh --label team=shop -- helm upgrade shop charts/shop --wait
#
# The command should return only once the service is back. The server needs
# --web.enable-maintenance-api. Other flags come from their variables, such as SLOPROBE_MIN_BUDGET
# and SLOPROBE_SERVER_PASSWORD_FILE.
#
#   WINDOW  The longest that the maintenance lasts, even if this script is killed. Default: 15m.
#   REASON  What reports show. Default: deploy.
#
# The exit code is the command's. If that was not run, it is sloprobe's: from the gate, 1 is stop,
# 2 misuse and 3 cannot tell.
set -euo pipefail

names=() labels=()
while (($# > 0)) && [[ $1 != -- ]]; do
  case $1 in
    --label) labels+=("--label=${2:-}") && shift ;;
    --label=*) labels+=("$1") ;;
    *) names+=("$1") ;;
  esac
  shift || break
done
# Given both, the gate would judge the targets that match either, and the window excuse only those
# that match both.
if (((${#names[@]} > 0) == (${#labels[@]} > 0) || $# < 2)) || [[ -z ${SLOPROBE_SERVER:-} ]]; then
  echo "Usage: SLOPROBE_SERVER=URL $0 {NAME... | --label K=V...} -- COMMAND..." >&2
  exit 2
fi
targets=("${names[@]}" "${labels[@]}")
shift
window=${WINDOW:-15m}

sloprobe gate "${targets[@]}"

# The ID is chosen here, so that the window is ended even if the answer to `add` is lost.
id=deploy-$(date -u +%Y%m%dT%H%M%SZ)-$RANDOM-$RANDOM

end_window() {
  # 2 means that it never began.
  sloprobe maintenance end "$id" || (($? == 2)) ||
    echo "Could not end the maintenance $id. If it began, it lasts $window." >&2
}
trap end_window EXIT
# With these, Bash lets the command finish first, so the window does not end under it.
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

sloprobe maintenance add "${targets[@]}" --id "$id" --for "$window" --reason "${REASON:-deploy}"
"$@"
