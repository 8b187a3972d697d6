version: "2"
linters:
  default: standard
  enable: [errorlint, exhaustive, forbidigo, misspell, revive, unparam, unused]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-members: (/ir\.Lists|/participle/v2/lexer\.EOF)$ # a count, and the one token type that the library names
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
