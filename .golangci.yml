version: "2"
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, revive, unparam, unused]
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|F|TB)\.Skip(f|Now)?$
          msg: call testenv.Skip, which fails in CI
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
