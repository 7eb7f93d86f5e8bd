GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
EXTENSION := vscode-extension
NODE_MODULES := $(EXTENSION)/node_modules/.package-lock.json

.PHONY: build demo test e2e lint vsix bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/wattle ./cmd/wattle

demo: build
	bin/wattle check examples/mistake.wat; test $$? -eq 1
	bin/wattle opt examples/shapes.wat --type-refining --diff

test: $(NODE_MODULES)
	go test ./...
	npm --prefix $(EXTENSION) test

e2e: $(NODE_MODULES)
	npm --prefix $(EXTENSION) run e2e

# BENCH selects, as in BENCH=Peers/check. WATTLE_MODULES_DIR names a folder of .wat and .wasm files.
BENCH ?= Peers|Editor|Requests
bench: build
	go test ./cmd/wattle ./lsp -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 3x -timeout 0

vsix: $(NODE_MODULES)
	npm --prefix $(EXTENSION) run package

lint: $(GOLANGCI_LINT) $(NODE_MODULES)
	$(GOLANGCI_LINT) run ./...
	npm --prefix $(EXTENSION) run lint
	npm --prefix $(EXTENSION) run typecheck

$(NODE_MODULES): $(EXTENSION)/package-lock.json
	npm --prefix $(EXTENSION) ci

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
