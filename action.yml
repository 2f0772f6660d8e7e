name: smelt
description: Says in one pull-request comment what a SQL change does to keys, read windows and incremental maintenance.
branding:
  icon: git-pull-request
  color: orange

inputs:
  command:
    description: "`review` a change, or bring the warehouse up to date with `run` or `build`."
    default: review
  project-dir:
    description: The folder that holds smelt.yml.
    default: .
  fail-on:
    description: Fail the job on an open `risk`, on any open `downgrade`, or on `any` shift. Empty only advises.
    default: ""
  select:
    description: Report or run only these models. Selectors, separated by spaces or lines.
    default: ""
  token:
    description: Writes the comment. Needs `pull-requests` write access.
    default: ${{ github.token }}
  page:
    description: Upload the project's page, with the review on it, as an artifact of this name.
    default: ""
  target:
    description: For a run, the target in smelt.yml.
    default: ""
  extra:
    description: For a run on a server, the driver to install, `postgres` or `trino`.
    default: ""
  start:
    description: For a run, the start of its window. With no window, it catches up.
    default: ""
  end:
    description: For a run, the end of its window, which is left out.
    default: ""

outputs:
  shifted:
    description: Models whose properties shifted.
    value: ${{ steps.review.outputs.shifted }}
  risks:
    description: Risk findings that nobody has accepted.
    value: ${{ steps.review.outputs.risks }}
  costs:
    description: Cost findings that nobody has accepted.
    value: ${{ steps.review.outputs.costs }}
  accepted:
    description: Accepted findings.
    value: ${{ steps.review.outputs.accepted }}
  unanalysed:
    description: Models that the change reaches but that could not be fully analysed.
    value: ${{ steps.review.outputs.unanalysed }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    # hashFiles() cannot see outside the workspace, where an action's own files are.
    - id: venv
      name: Name the environment
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path || 'python3' }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        path="$RUNNER_TEMP/smelt-venv"
        digest=$({
          echo "$PYTHON $path"
          find requirements.lock pyproject.toml smelt templates -type f ! -name '*.pyc' | sort | xargs cat
        } | git hash-object --stdin)
        echo "path=$path" >> "$GITHUB_OUTPUT"
        echo "key=smelt-$RUNNER_OS-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.venv.outputs.path }}
        key: ${{ steps.venv.outputs.key }}

    # -I keeps the working directory, which holds the pull request's files, off Python's path.
    - name: Install smelt
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path || 'python3' }}
        VENV: ${{ steps.venv.outputs.path }}
        PIP_DISABLE_PIP_VERSION_CHECK: "1"
      run: |
        "$PYTHON" -I -m venv "$VENV"
        "$VENV/bin/python" -I -m pip install --quiet --no-deps \
          --requirement "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH/."

    # Saved now, because actions/cache saves nothing once the gate has failed the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.venv.outputs.path }}
        key: ${{ steps.venv.outputs.key }}

    - name: Install the driver
      if: inputs.extra != ''
      shell: bash
      env:
        EXTRA: ${{ inputs.extra }}
        VENV: ${{ steps.venv.outputs.path }}
        PIP_DISABLE_PIP_VERSION_CHECK: "1"
      run: |
        "$VENV/bin/python" -I -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements-dev.lock" "$GITHUB_ACTION_PATH/.[$EXTRA]"

    - id: review
      name: Review
      if: inputs.command == 'review'
      shell: bash
      env:
        VENV: ${{ steps.venv.outputs.path }}
        PROJECT_DIR: ${{ inputs.project-dir }}
        FAIL_ON: ${{ inputs.fail-on }}
        SELECT: ${{ inputs.select }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        set -o noglob
        args=("--project-dir=$PROJECT_DIR" ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        for selector in $SELECT; do args+=("--select=$selector"); done
        "$VENV/bin/python" -I -m smelt ci "${args[@]}"

    # A review that fails the job is the one most worth a page.
    - id: page
      name: Write the page
      if: ${{ !cancelled() && inputs.page != '' && steps.review.outputs.report != '' }}
      shell: bash
      env:
        VENV: ${{ steps.venv.outputs.path }}
        PROJECT_DIR: ${{ inputs.project-dir }}
        REPORT: ${{ steps.review.outputs.report }}
      run: |
        commit='import json, sys; print(json.load(sys.stdin)["baseline"]["commit"])'
        baseline=$("$VENV/bin/python" -I -c "$commit" < "$REPORT")
        path="${REPORT%/*}/smelt.html"
        "$VENV/bin/python" -I -m smelt ui "--project-dir=$PROJECT_DIR" "--diff=$baseline" "--output=$path"
        echo "path=$path" >> "$GITHUB_OUTPUT"

    - if: ${{ !cancelled() && steps.page.outputs.path != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.page }}
        path: ${{ steps.page.outputs.path }}

    # External steps inherit this environment, so it has no token.
    - name: Run
      if: inputs.command != 'review'
      shell: bash
      env:
        VENV: ${{ steps.venv.outputs.path }}
        COMMAND: ${{ inputs.command }}
        PROJECT_DIR: ${{ inputs.project-dir }}
        SELECT: ${{ inputs.select }}
        TARGET: ${{ inputs.target }}
        START: ${{ inputs.start }}
        END: ${{ inputs.end }}
      run: |
        set -o noglob
        if [[ $COMMAND != run && $COMMAND != build ]]; then
          echo "::error::command must be review, run or build"
          exit 2
        fi
        args=("--project-dir=$PROJECT_DIR" "--summary=$GITHUB_STEP_SUMMARY")
        args+=(${TARGET:+"--target=$TARGET"} ${START:+"--start=$START"} ${END:+"--end=$END"})
        for selector in $SELECT; do args+=("--select=$selector"); done
        "$VENV/bin/python" -I -m smelt "$COMMAND" "${args[@]}"
