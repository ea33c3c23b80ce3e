name: cantor
description: Comment a diff or a plan on a pull request, apply a saved plan, or open a pull request for drift.
inputs:
  command:
    description: diff, plan, apply or drift
    required: true
  environment:
    description: The environment. The default is the config's.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  plan-file:
    description: Where plan saves the plan, and apply finds it, from the project's folder. Empty saves none.
    default: ""
  args:
    description: More arguments for cantor, split at white space. They are never evaluated.
    default: ""
  url:
    description: The address of cantor's archive for this runner. Empty uses the cantor on the PATH.
    default: ""
  sha256:
    description: The checksum of that archive.
    default: ""
  token:
    description: A token that may write comments and pull requests.
    default: ${{ github.token }}
outputs:
  changes:
    description: true if diff, plan or drift has found any, else false.
    value: ${{ steps.run.outputs.changes }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        CANTOR_COMMAND: ${{ inputs.command }}
        CANTOR_ENV: ${{ inputs.environment }}
        CANTOR_PLAN: ${{ inputs.plan-file }}
        CANTOR_ARGS: ${{ inputs.args }}
        CANTOR_URL: ${{ inputs.url }}
        CANTOR_SHA256: ${{ inputs.sha256 }}
        CANTOR_TOKEN: ${{ inputs.token }}
