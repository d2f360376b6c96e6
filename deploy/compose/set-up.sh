#!/bin/sh
# Makes the repository reviewer/claims, and writes a token with which Claimdesk may propose changes
# to it. It can be run again, also after it was cut short.
#
#   set-up.sh GITEA_URL TOKEN_FILE
set -eu

api=$1/api/v1
token_file=$2
claims=repos/reviewer/claims

as() { # ACCOUNT METHOD PATH [BODY]
  curl -fsS --user "$1:$1" -X "$2" -H 'Content-Type: application/json' -d "${4:-}" "$api/$3"
}

make_once() { # PATH COLLECTION BODY
  as reviewer GET "$1" >/dev/null 2>&1 || as reviewer POST "$2" "$3" >/dev/null
}

make_once "$claims" user/repos '{"name": "claims", "auto_init": true, "default_branch": "main"}'
make_once "$claims/branch_protections/main" "$claims/branch_protections" \
  '{"rule_name": "main", "enable_status_check": true, "status_check_contexts": ["claimdesk/approval"]}'
as reviewer PUT "$claims/collaborators/claimdesk" '{"permission": "write"}'

if ! curl -fs -H "Authorization: token $(cat "$token_file" 2>/dev/null)" "$api/user" >/dev/null; then
  as claimdesk DELETE users/claimdesk/tokens/compose 2>/dev/null || true
  issued=$(as claimdesk POST users/claimdesk/tokens \
    '{"name": "compose", "scopes": ["write:repository", "write:issue", "read:user"]}')
  echo "$issued" | sed 's/.*"sha1":"\([0-9a-f]*\)".*/\1/' >"$token_file"
  chmod 644 "$token_file"
fi
echo "Gitea is set up."
