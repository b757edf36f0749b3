version: "2"

run:
  build-tags: [e2e, nodynamic]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - lll
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    errcheck:
      # Closing something that was only read loses nothing. (*os.File).Close is not listed, since
      # it can report a failed write; the rule for deferred calls below covers files that are read.
      exclude-functions:
        - (io.ReadCloser).Close
        - (io/fs.File).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/internal/lint/rules.go
    lll:
      line-length: 120
      tab-width: 4
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      # The default rules, except that `exported` is absent: a comment is owed where there is a
      # reason to give, not on every method.
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: empty-block
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming

  exclusions:
    rules:
      # Code that writes closes explicitly and checks the result; a deferred Close is for readers
      # and for paths that already return an error.
      - linters: [errcheck]
        source: '^\s*defer [\w.]+\.Close\(\)'
      # A struct tag cannot be broken.
      - linters: [lll]
        source: '`\w+:"'

formatters:
  enable: [gci, gofmt]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
