# Jobs to extend: .cantor-diff, .cantor-plan, .cantor-apply and .cantor-drift. See docs/ci.md in cantor.
#
# What cantor prints may quote a cluster, so it only ever passes through files: never through a variable or an argument.
.cantor:
  image: alpine:3
  variables:
    CANTOR_ENV: "" # the environment; empty means the config's
    CANTOR_DIR: . # the project's folder
    CANTOR_ARGS: "" # more arguments, split at white space and never evaluated
  script:
    - |
      set -euf
      work=$(mktemp -d)
      for tool in git curl jq; do command -v "$tool" >/dev/null || apk add --no-cache "$tool"; done
      if [ -n "${CANTOR_URL:-}" ]; then
        curl -fsSL -o "$work/cantor.tar.gz" "$CANTOR_URL"
        echo "$CANTOR_SHA256  $work/cantor.tar.gz" | sha256sum -c
        tar -xzf "$work/cantor.tar.gz" -C "$work" --strip-components=1
        PATH=$work:$PATH
      fi
      cd "$CANTOR_DIR"
      # Each project, environment and command has a comment, or a branch, of its own.
      id=$(printf '%s\n' "$CANTOR_COMMAND" "$CANTOR_ENV" "$CANTOR_DIR" "$CANTOR_ARGS" | git hash-object --stdin | cut -c1-12)
      project=$CI_API_V4_URL/projects/$CI_PROJECT_ID
      saved=$CI_PROJECT_DIR/cantor.plan

      # shellcheck disable=SC2086 # the arguments are to be split
      run() { cantor "$@" ${CANTOR_ENV:+"--env=$CANTOR_ENV"} $CANTOR_ARGS; }

      api() {
        echo "PRIVATE-TOKEN: ${CANTOR_GITLAB_TOKEN:?comments and merge requests need CANTOR_GITLAB_TOKEN}" >"$work/header"
        curl -fsS -H "@$work/header" "$@"
      }
      send() { api -X "$1" "$project$2" -H 'Content-Type: application/json' --data-binary "@$3" -o /dev/null; }

      report() {
        status=0
        run "$@" --report markdown --detailed-exitcode >"$work/report.md" || status=$?
        [ -s "$work/report.md" ] || echo "cantor $1 has failed: see the log of the job." >"$work/report.md"
        cat "$work/report.md"
      }

      comment() {
        [ -n "${CI_MERGE_REQUEST_IID:-}" ] || return 0
        notes=/merge_requests/$CI_MERGE_REQUEST_IID/notes
        marker="<!-- cantor $id -->"
        jq -n --arg marker "$marker" --rawfile report "$work/report.md" '{body: ($marker + "\n" + $report)}' >"$work/note.json"
        api "$CI_API_V4_URL/user" -o "$work/me.json"
        page=0
        while page=$((page + 1)); do
          api "$project$notes?per_page=100&page=$page" -o "$work/notes.json"
          # Anybody can write a note that starts with the marker.
          own=$(jq -r --arg marker "$marker" --slurpfile me "$work/me.json" \
            'first(.[] | select(.author.id == $me[0].id and (.body | startswith($marker)))).id' "$work/notes.json")
          if [ -n "$own" ] || [ "$(jq length "$work/notes.json")" != 100 ]; then break; fi
        done
        if [ -n "$own" ]; then send PUT "$notes/$own" "$work/note.json"; else send POST "$notes" "$work/note.json"; fi
      }

      propose() {
        branch=cantor/drift-$id
        git -c user.name=cantor -c "user.email=cantor@$CI_SERVER_HOST" commit --all --quiet --message "Take the live values"
        # shellcheck disable=SC2016 # git's own shell reads the token, so that it is in no argument
        git -c credential.helper= -c 'credential.helper=!f() { echo username=cantor; echo "password=$CANTOR_GITLAB_TOKEN"; }; f' \
          push --force "$CI_PROJECT_URL.git" "HEAD:refs/heads/$branch"
        jq -n --arg title "Drift${CANTOR_ENV:+ in $CANTOR_ENV}" --arg source_branch "$branch" --arg target_branch "$CI_COMMIT_REF_NAME" \
          --rawfile description "$work/report.md" '{$title, $source_branch, $target_branch, $description}' >"$work/request.json"
        api "$project/merge_requests?state=opened&source_branch=$branch" -o "$work/open.json"
        open=$(jq -r '.[0].iid // empty' "$work/open.json")
        if [ -n "$open" ]; then send PUT "/merge_requests/$open" "$work/request.json"; else send POST /merge_requests "$work/request.json"; fi
      }

      case $CANTOR_COMMAND in
        diff)
          git cat-file -e "$CI_MERGE_REQUEST_DIFF_BASE_SHA" 2>/dev/null || git fetch --quiet --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
          report diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
          comment
          ;;
        plan)
          report plan --out "$saved"
          comment
          ;;
        apply)
          run apply --plan "$saved"
          status=0
          ;;
        drift)
          git diff --quiet HEAD || { echo "the checkout has changes, which would end up in the merge request" >&2; exit 1; }
          report plan --strict
          [ "$status" = 0 ] || [ "$status" = 1 ] || run reconcile --unclaimed --write
          # A difference that no edit can take in is left to fail the job.
          if git diff --quiet HEAD; then exit "$status"; fi
          propose
          ;;
      esac
      [ "$status" = 2 ] || exit "$status"

.cantor-diff:
  extends: .cantor
  variables: { CANTOR_COMMAND: diff }
  rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }]

.cantor-plan:
  extends: .cantor
  variables: { CANTOR_COMMAND: plan }
  rules: [{ if: '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH' }]
  artifacts: { paths: [cantor.plan] }

.cantor-apply:
  extends: .cantor
  variables: { CANTOR_COMMAND: apply }
  rules: [{ if: '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH', when: manual }]

.cantor-drift:
  extends: .cantor
  variables: { CANTOR_COMMAND: drift }
  rules: [{ if: '$CI_PIPELINE_SOURCE == "schedule"' }]
