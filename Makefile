GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
EXTENSION := vscode-extension
NODE_MODULES := $(EXTENSION)/node_modules/.package-lock.json
EDITORS := .tools/editors
CODE ?= code

.PHONY: build demo test e2e editors lint vsix package install pictures bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/wattle ./cmd/wattle

demo: build
	bin/wattle check examples/mistake.wat; test $$? -eq 1
	bin/wattle opt examples/shapes.wat -O --diff

test: $(NODE_MODULES)
	go test ./...
	npm --prefix $(EXTENSION) test

e2e: editors $(NODE_MODULES)
	npm --prefix $(EXTENSION) run e2e

# BENCH selects, as in BENCH=Peers/check. WATTLE_MODULES_DIR names a folder of .wat and .wasm files.
# PATIENCE is how long wat_server gets for one answer.
BENCH ?= Peers|Server
RUNS ?= 3
PATIENCE ?= 30s
BENCH_FLAGS = -run '^$$' -bench '$(BENCH)' -benchtime $(RUNS)x -timeout 0
bench: build
	go test ./cmd/wattle $(BENCH_FLAGS)
	go test ./lsp $(BENCH_FLAGS) -patience $(PATIENCE)

editors: export PATH := $(abspath bin):$(PATH)
editors: build $(EDITORS)/bin/nvim
	$(EDITORS)/bin/nvim --clean --headless -n -l editors/neovim/test.lua
	editors/helix/test.sh $(EDITORS)

vsix: $(NODE_MODULES)
	npm --prefix $(EXTENSION) run package

package: $(NODE_MODULES)
	npm --prefix $(EXTENSION) run package -- --all

install: vsix
	CGO_ENABLED=0 go install -trimpath ./cmd/wattle
	$(CODE) --force --install-extension $(EXTENSION)/wattle-$$(node -p 'process.platform + "-" + process.arch').vsix

pictures: $(NODE_MODULES)
	npm --prefix $(EXTENSION) run pictures

lint: $(GOLANGCI_LINT) $(NODE_MODULES)
	$(GOLANGCI_LINT) run ./...
	npm --prefix $(EXTENSION) run lint
	npm --prefix $(EXTENSION) run typecheck

$(NODE_MODULES): $(EXTENSION)/package-lock.json
	npm --prefix $(EXTENSION) ci

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(EDITORS)/bin/nvim:
	micromamba create -q -y -p $(abspath $(EDITORS)) --override-channels -c conda-forge nvim=0.12 helix=25.07 tmux
