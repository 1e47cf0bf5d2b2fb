name: tillgreen
description: Has coding agents work through labelled issues until your checks pass, and opens a pull request for each.

inputs:
  issues:
    description: A label, milestone:TITLE, or numbers such as 12,15.
    required: true
  agent:
    description: The agent to use. An earlier step must install it.
  agent-command:
    description: Any shell command as the agent.
  model:
    description: The agent's model.
  jobs:
    description: How many tasks run at once.
  gates:
    description: Commands that must pass for every task, one a line, besides those of tillgreen.yaml.
  budget:
    description: The most that a night may cost, in US dollars.
  time-limit:
    description: The time that the job has left when this step begins.
    default: 6h
  trust:
    description: Logins whose text is taken though they have no write access.
  comment:
    description: Whether a blocked task's question is posted on its issue.
    default: "true"
  token:
    description: For issues, pushes and pull requests. Agents and checks never get it.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: clock
      name: Start the clock
      shell: bash
      run: echo "started=$(date +%s)" >>"$GITHUB_OUTPUT"

    - name: Install tillgreen
      shell: bash
      run: '[ -e "$GITHUB_ACTION_PATH/dist/tillgreen.cjs" ] || node "$GITHUB_ACTION_PATH/scripts/ready.js" --no-types'

    - name: Install the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -qq -y bubblewrap
        sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

    - id: begin
      name: Read the issues
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        TILLGREEN_INPUT_ISSUES: ${{ inputs.issues }}
        TILLGREEN_INPUT_TRUST: ${{ inputs.trust }}
        TILLGREEN_INPUT_GATES: ${{ inputs.gates }}
        TILLGREEN_INPUT_TIME_LIMIT: ${{ inputs.time-limit }}
      run: node "$GITHUB_ACTION_PATH/dist/tillgreen.cjs" action begin

    # A process can read its parent's environment, so no process of this step has a token. Through the runner's files,
    # code could steer the last step.
    - name: Work
      if: steps.begin.outputs.goal != ''
      shell: bash
      env:
        TILLGREEN_INPUT_GOAL: ${{ steps.begin.outputs.goal }}
        TILLGREEN_INPUT_STARTED: ${{ steps.clock.outputs.started }}
        TILLGREEN_INPUT_TIME_LIMIT: ${{ inputs.time-limit }}
        TILLGREEN_INPUT_AGENT: ${{ inputs.agent }}
        TILLGREEN_INPUT_AGENT_COMMAND: ${{ inputs.agent-command }}
        TILLGREEN_INPUT_MODEL: ${{ inputs.model }}
        TILLGREEN_INPUT_JOBS: ${{ inputs.jobs }}
        TILLGREEN_INPUT_BUDGET: ${{ inputs.budget }}
      run: |
        unset GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN "${!ACTIONS_@}"
        unset GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE
        exec node "$GITHUB_ACTION_PATH/dist/tillgreen.cjs" action work

    - name: Save the state, and open pull requests
      if: always() && steps.begin.outputs.goal != ''
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        TILLGREEN_INPUT_GOAL: ${{ steps.begin.outputs.goal }}
        TILLGREEN_INPUT_COMMENT: ${{ inputs.comment }}
      run: node "$GITHUB_ACTION_PATH/dist/tillgreen.cjs" action end
