version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    # Data flows one way, so each layer names those that it may import. See docs/architecture.md.
    depguard:
      rules:
        support:
          list-mode: lax
          files: ["**/internal/support/*.go", "**/internal/support/**/*.go", "!$test"]
          deny: &internal [{pkg: github.com/cantor-iac/cantor/internal/, desc: no import points back}]
          allow:
            - github.com/cantor-iac/cantor/internal/support
        lang:
          list-mode: lax
          files: ["**/internal/lang/*.go", "**/internal/lang/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
        plan:
          list-mode: lax
          files: ["**/internal/plan/*.go", "**/internal/plan/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
        edit:
          list-mode: lax
          files: ["**/internal/edit/*.go", "**/internal/edit/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
        lexicon:
          list-mode: lax
          files: ["**/internal/lexicon/*.go", "**/internal/lexicon/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/lexicon
        provider:
          list-mode: lax
          files: ["**/internal/provider/*.go", "**/internal/provider/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/provider
        input:
          list-mode: lax
          files: ["**/internal/input/*.go", "**/internal/input/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/edit
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/input
            - github.com/cantor-iac/cantor/internal/provider/k8s/catalog
            - github.com/cantor-iac/cantor/internal/provider/k8s/cluster
            - github.com/cantor-iac/cantor/internal/provider/k8s/deployer
            - github.com/cantor-iac/cantor/internal/provider/k8s/object
        project:
          list-mode: lax
          files: ["**/internal/project/*.go", "**/internal/project/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/edit
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/input$
            - github.com/cantor-iac/cantor/internal/project
        reconcile:
          list-mode: lax
          files: ["**/internal/reconcile/*.go", "**/internal/reconcile/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/edit
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/input$
            - github.com/cantor-iac/cantor/internal/project
        engine:
          list-mode: lax
          files: ["**/internal/engine/*.go", "**/internal/engine/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/edit
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/input
            - github.com/cantor-iac/cantor/internal/project
            - github.com/cantor-iac/cantor/internal/reconcile
            - github.com/cantor-iac/cantor/internal/engine
        report:
          list-mode: lax
          files: ["**/internal/report/*.go", "**/internal/report/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/project
            - github.com/cantor-iac/cantor/internal/reconcile
            - github.com/cantor-iac/cantor/internal/engine/ledger
        servers:
          list-mode: lax
          files: ["**/internal/lsp/*.go", "**/internal/mcp/*.go", "!$test"]
          deny:
            - {pkg: github.com/cantor-iac/cantor/internal/provider, desc: a front end calls the engine}
            - {pkg: github.com/cantor-iac/cantor/internal/cli, desc: no import points back}
        op:
          list-mode: lax
          files: ["**/internal/op/*.go", "**/internal/op/**/*.go", "!$test"]
          deny: *internal
          allow:
            - github.com/cantor-iac/cantor/internal/support
            - github.com/cantor-iac/cantor/internal/lang
            - github.com/cantor-iac/cantor/internal/plan
            - github.com/cantor-iac/cantor/internal/lexicon
            - github.com/cantor-iac/cantor/internal/input/manifests
            - github.com/cantor-iac/cantor/internal/project
            - github.com/cantor-iac/cantor/internal/reconcile
            - github.com/cantor-iac/cantor/internal/engine
            - github.com/cantor-iac/cantor/internal/op
    errcheck:
      # These record a diagnostic, and return it only so that a hint or a note can be added.
      exclude-functions:
        - (*github.com/cantor-iac/cantor/internal/lang/source.Diagnostics).Errorf
        - (*github.com/cantor-iac/cantor/internal/lang/source.Diagnostics).Warningf
        - (*github.com/cantor-iac/cantor/internal/lang/source.Diagnostic).WithHint
        - (*github.com/cantor-iac/cantor/internal/lang/source.Diagnostic).WithNote
        - (*github.com/cantor-iac/cantor/internal/lang/entity.Flattener).Errorf
        - (*github.com/cantor-iac/cantor/internal/input/workloads.unit).fail
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
