version: "2"

run:
  build-tags: [live]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - modernize
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    staticcheck:
      # Scenario tests read as scripts.
      dot-import-whitelist: [freegent/providers/mockmodel]
    depguard:
      # The import directions of docs/architecture.md. Tests may import anything.
      rules:
        gocui-only-in-panels:
          files: ["!**/panels/**"]
          deny:
            - pkg: github.com/jesseduffield/gocui
            - pkg: github.com/gdamore/tcell
        nothing-imports-cmd:
          files: ["!**/cmd/**", "!$test"]
          deny:
            - pkg: freegent/cmd
            - pkg: freegent/providers/mockmodel
        leaves:
          files: ["**/app/protocol/**", "**/workspace/*.go", "!$test"]
          deny:
            - pkg: freegent/
        user-files:
          list-mode: lax
          files: ["**/app/config/**", "**/app/secrets/**", "**/roles/**", "!$test"]
          allow: [freegent/workspace$, freegent/app/config/tomlscan]
          deny:
            - pkg: freegent/
        panels:
          list-mode: lax
          files: ["**/panels/**", "!$test"]
          allow: [freegent/panels, freegent/app/protocol, freegent/app/client]
          deny:
            - pkg: freegent/
        client:
          list-mode: lax
          files: ["**/app/client/**", "!$test"]
          allow: [freegent/app/protocol, freegent/workspace]
          deny:
            - pkg: freegent/
        agent:
          list-mode: lax
          files: ["**/app/agent/**", "!$test"]
          allow: [freegent/providers/wire]
          deny:
            - pkg: freegent/
        journal:
          list-mode: lax
          files: ["**/app/session/**", "**/app/compaction/**", "!$test"]
          allow: [freegent/app/protocol, freegent/app/session, freegent/providers/wire, freegent/workspace$]
          deny:
            - pkg: freegent/
        engine:
          files: ["**/app/**", "!$test"]
          deny:
            - pkg: freegent/panels
        providers:
          list-mode: lax
          files: ["**/providers/**", "!$test"]
          allow: [freegent/providers]
          deny:
            - pkg: freegent/
        workspace:
          list-mode: lax
          files: ["**/workspace/**", "!$test"]
          allow: [freegent/workspace]
          deny:
            - pkg: freegent/
        snapshot:
          list-mode: lax
          files: ["**/snapshot/**", "!$test"]
          allow: [freegent/snapshot, freegent/workspace$]
          deny:
            - pkg: freegent/
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
