# shellcheck shell=bash disable=SC2034
# For scripts that need a `claimdesk dev`. They get $url, and $request and $digest of the last submit.

# Starts it in a new folder, goes there, and stops it when the script ends.
start_dev() { # BINARY
  dev_folder=$(mktemp -d)
  cd "$dev_folder" || exit
  mkfifo greeting
  "$1" dev --listen 127.0.0.1:0 >greeting 2>log &
  dev_process=$!
  trap 'kill "$dev_process" && wait "$dev_process"; cat "$dev_folder/log" >&2; rm -rf "$dev_folder"' EXIT
  exec 3<greeting
  read -r url <&3
  url=${url##* }
}

call() { # TOKEN PATH [BODY]
  curl -sS --fail-with-body --noproxy '*' -H "Authorization: Bearer $1" ${3:+-d "$3"} "$url$2"
}

field() { python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"; }

submit() { # NAME
  local record
  record=$(call developer '/v1/requests?wait=pullRequest' \
    '{"product": "valkeycache", "namespace": "payments", "name": "'"$1"'", "spec": {"region": "eu-west-1"}}')
  request=$(field id <<<"$record")
  digest=$(field digest <<<"$record")
}

# Prints the phase that the request reaches.
provision() { # NAME
  submit "$1"
  call admin "/v1/requests/$request/approve?wait=ready&timeout=50" '{"digest": "'"$digest"'"}' | field phase
}
