version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        analysis:
          files: ["**/analysis/**", "!$test"]
          deny:
            - {pkg: wattle/optimizer, desc: &direction "imports run one way: cmd, lsp, optimizer, analysis"}
        below-lsp:
          files: ["**/analysis/**", "**/optimizer/**"]
          deny:
            - {pkg: wattle/lsp, desc: *direction}
        below-cmd:
          files: ["**/analysis/**", "**/optimizer/**", "**/lsp/**"]
          deny:
            - {pkg: wattle/cmd, desc: *direction}
        protocol:
          files: ["**/analysis/**", "**/optimizer/**", "**/cmd/**"]
          deny:
            - {pkg: go.lsp.dev, desc: &protocol only lsp knows JSON-RPC and UTF-16}
            - {pkg: unicode/utf16, desc: *protocol}
        product:
          files: ["!$test", "!**/internal/**"]
          deny:
            - {pkg: wattle/internal, desc: internal is for tests and benchmarks}
    errcheck:
      exclude-functions: [fmt.Fprintf, fmt.Fprintln]
  exclusions:
    paths: [node_modules, \.tools]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
