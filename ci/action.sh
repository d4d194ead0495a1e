#!/usr/bin/env bash
# The GitHub Action's one step. action.yml describes the INPUT_ variables.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
retap=$INPUT_RETAP
out=$INPUT_OUTPUT
# A pull request can commit a link there, and the reports would be written through it.
if [[ -n $(find "${out%/}" -type l 2>/dev/null) ]]; then
    echo "::error::the output folder is, or holds, a symbolic link" >&2
    exit 2
fi
if [[ -z $retap ]]; then
    "$root/dev" build
    retap=$root/build/retap
fi
reports=(--format "junit,html" --output "$out/report.xml" --output "$out/report.html")

if [[ -n $INPUT_MERGE ]]; then
    exec "$retap" merge "$INPUT_MERGE" "${reports[@]}" --format github
fi

args=(--retries "$INPUT_RETRIES" --test-output-dir "$out" --flatten-debug-output)
args+=(--format json --output "$out/results.json" "${reports[@]}")
[[ -z $INPUT_SHARD ]] || args+=(--shard "$INPUT_SHARD")
while IFS= read -r line; do
    if [[ $line =~ ^(--?[a-z][a-z-]*)\ +(.*) ]]; then # a flag with its value
        args+=("${BASH_REMATCH[@]:1}")
    elif [[ -n $line ]]; then
        args+=("$line")
    fi
done <<<"$INPUT_FLOWS"$'\n'"$INPUT_ARGS"

# The progress quotes the app's screens, which must not be taken for workflow commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
status=0
rm -f -- "$out/results.json"
echo "::stop-commands::$token"
"$retap" run "${args[@]}" 2>&1 || status=$?
echo "::$token::"

# A shard leaves annotations and the summary to the job that merges, so that each shows once.
if [[ -z $INPUT_SHARD && -f $out/results.json ]]; then
    "$retap" merge "$out/results.json" --format github || ((status)) || status=2
fi
exit "$status"
