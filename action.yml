name: retap
description: Replay Android flows, with annotations, a job summary, JUnit and an HTML report.
inputs:
  flows:
    description: Flows and folders of flows, one a line.
    default: flows
  shard:
    description: I/N, to run one part of the flows.
    default: ""
  retries:
    description: How many more attempts a failing flow gets.
    default: "0"
  args:
    description: More arguments of `retap run`, one a line; a flag may share its line with its value. No shell reads them.
    default: ""
  merge:
    description: A folder that holds the shards' outputs. They are joined, and nothing is run.
    default: ""
  output:
    description: The folder for report.xml, report.html, results.json and the evidence.
    default: retap-output
  retap:
    description: A retap binary. Without one, the action builds its own.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh"'
      env:
        INPUT_FLOWS: ${{ inputs.flows }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_RETRIES: ${{ inputs.retries }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_RETAP: ${{ inputs.retap }}
