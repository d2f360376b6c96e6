#!/bin/sh
# Starts Gitea with the two accounts that set-up.sh needs. Each has its name as its password.
set -eu

gitea_() { gitea --config "$GITEA_APP_INI" "$@"; }

gitea_ migrate
for name in reviewer claimdesk; do
  gitea_ admin user list | grep -q " $name@example.com " ||
    gitea_ admin user create --username "$name" --password "$name" --email "$name@example.com" \
      --must-change-password=false
done
exec gitea --config "$GITEA_APP_INI" web
