#!/usr/bin/env bash
# The steps of the action. What cantor prints may quote a cluster, so it only ever passes
# through files: never through a variable, an argument or an expression.
set -euo pipefail

work=$(mktemp -d)
# The runner would take a line of output that starts with :: for a command.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
trap 'rm -rf "$work"; echo "::$resume::"' EXIT

read -r -d '' -a args <<<"$CANTOR_ARGS" || true
scope=(${CANTOR_ENV:+"--env=$CANTOR_ENV"})
# Each project, environment and command has a comment, or a branch, of its own.
id=$(printf '%s\n' "$CANTOR_COMMAND" "$CANTOR_ENV" "$(git rev-parse --show-prefix)" "$CANTOR_ARGS" | git hash-object --stdin | cut -c1-12)

install() {
  curl -fsSL -o "$work/cantor.tar.gz" "$CANTOR_URL"
  echo "$CANTOR_SHA256  $work/cantor.tar.gz" | sha256sum -c
  tar -xzf "$work/cantor.tar.gz" -C "$work" --strip-components=1
  PATH=$work:$PATH
}

# api METHOD PATH [curl's arguments]
api() {
  curl -fsS -X "$1" -H @<(echo "Authorization: Bearer $CANTOR_TOKEN") -H 'Accept: application/vnd.github+json' "$GITHUB_API_URL$2" "${@:3}"
}

# send METHOD PATH takes the JSON on standard input.
send() { api "$1" "/repos/$GITHUB_REPOSITORY$2" -H 'Content-Type: application/json' --data-binary @- -o /dev/null; }

# report ARGUMENTS writes cantor's report, and keeps its exit status.
report() {
  status=0
  cantor "$@" "${scope[@]}" "${args[@]}" --report markdown --detailed-exitcode >"$work/report.md" || status=$?
  [ -s "$work/report.md" ] || echo "cantor $1 has failed: see the log of the run." >"$work/report.md"
  tee -a "$GITHUB_STEP_SUMMARY" <"$work/report.md"
  echo "changes=$([ "$status" = 2 ] && echo true || echo false)" >>"$GITHUB_OUTPUT"
}

# Anybody can write a comment that starts with the marker, so only a bot's or our own is taken for ours.
own_comment() {
  local me page
  me=$(api GET /user 2>/dev/null | jq -r .login) || me=
  for ((page = 1; ; page++)); do
    api GET "/repos/$GITHUB_REPOSITORY/issues/$1/comments?per_page=100&page=$page" -o "$work/comments.json" || return
    jq -er --arg marker "$marker" --arg me "$me" \
      'first(.[] | select((.user.type == "Bot" or .user.login == $me) and (.body | startswith($marker)))).id' "$work/comments.json" && return
    [ "$(jq length "$work/comments.json")" = 100 ] || return 0
  done
}

comment() {
  local number own marker="<!-- cantor $id -->"
  number=$(jq -r '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
  [ -n "$number" ] || return 0
  jq -n --arg marker "$marker" --rawfile report "$work/report.md" '{body: ($marker + "\n" + $report)}' >"$work/comment.json"
  own=$(own_comment "$number")
  if [ -n "$own" ]; then
    send PATCH "/issues/comments/$own" <"$work/comment.json"
  else
    send POST "/issues/$number/comments" <"$work/comment.json"
  fi
}

propose() {
  local branch=cantor/drift-$id open
  git -c user.name=cantor -c user.email=cantor@users.noreply.github.com commit --all --quiet --message "Take the live values"
  git push --force origin "HEAD:refs/heads/$branch"
  jq -n --arg title "Drift${CANTOR_ENV:+ in $CANTOR_ENV}" --arg head "$branch" --arg base "$GITHUB_REF_NAME" --rawfile body "$work/report.md" \
    '{$title, $head, $base, $body}' >"$work/pull.json"
  open=$(api GET "/repos/$GITHUB_REPOSITORY/pulls?state=open&head=$GITHUB_REPOSITORY_OWNER:$branch" | jq -r '.[0].number // empty')
  if [ -n "$open" ]; then
    jq '{title, body}' "$work/pull.json" | send PATCH "/pulls/$open"
  else
    send POST /pulls <"$work/pull.json"
  fi
}

[ -z "$CANTOR_URL" ] || install
case $CANTOR_COMMAND in
  diff)
    base=$(jq -r '.pull_request.base.sha // .before' "$GITHUB_EVENT_PATH")
    git cat-file -e "$base" 2>/dev/null || git fetch --quiet --depth 1 origin "$base"
    report diff "$base"
    comment
    ;;
  plan)
    report plan ${CANTOR_PLAN:+"--out=$CANTOR_PLAN"}
    comment
    ;;
  apply)
    cantor apply "--plan=${CANTOR_PLAN:?apply needs plan-file}" "${scope[@]}" "${args[@]}"
    exit
    ;;
  drift)
    git diff --quiet HEAD || { echo "the checkout has changes, which would end up in the pull request" >&2; exit 1; }
    report plan --strict
    [ "$status" = 0 ] || [ "$status" = 1 ] || cantor reconcile "${scope[@]}" "${args[@]}" --unclaimed --write
    # A difference that no edit can take in is left to fail the run.
    if git diff --quiet HEAD; then exit "$status"; fi
    propose
    ;;
  *)
    echo "command must be diff, plan, apply or drift" >&2
    exit 1
    ;;
esac
[ "$status" = 2 ] || exit "$status"
