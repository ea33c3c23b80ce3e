version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  settings:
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
