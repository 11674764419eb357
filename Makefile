# Each target gets what it lacks. Pinned tools go in .tools, which git ignores.

GOLANGCI_LINT_VERSION := v2.15.0
AGENTS := @anthropic-ai/claude-code@2.1.328 @openai/codex@0.169.0 opencode-ai@1.18.33

TAGS := agents,stress,bench
SCRIPTS = .ci/run $(shell find . -name '.?*' -prune -o -name '*.sh' -print)

.PHONY: build demo test test-agents test-tmux stress lint agents golangci-lint clean

build:
	CGO_ENABLED=0 go build -o bin/ciurma ./cmd/ciurma

# A team of workers checks this repository. It needs no model and no key.
demo: build
	@scripts/need.sh tmux
	@scripts/demo.sh

test:
	@scripts/need.sh tmux cc
	go test -race ./...

# The real agent CLIs against a scripted model, cut off from the network.
test-agents: agents
	@scripts/need.sh tmux
	go mod download
	scripts/offline.sh go test -tags agents -count 1 -p 1 -timeout 30m ./cmd/ciurma/agents/... ./internal/testkit/...

test-tmux:
	scripts/test-tmux-versions.sh

stress:
	go test -tags stress -run TestStress -v -timeout 30m ./inbox

lint: golangci-lint
	@scripts/need.sh shellcheck
	.tools/bin/golangci-lint run --build-tags $(TAGS) ./...
	go vet -tags $(TAGS) ./...
	GOOS=darwin GOARCH=arm64 go build ./...
	GOOS=darwin GOARCH=arm64 go vet -tags $(TAGS) ./...
	shellcheck $(SCRIPTS)

agents:
	@scripts/install-agents.sh .tools/agents $(AGENTS)

golangci-lint:
	@[ "v$$(.tools/bin/golangci-lint version --short 2>/dev/null)" = $(GOLANGCI_LINT_VERSION) ] || { \
		echo "Installing golangci-lint $(GOLANGCI_LINT_VERSION) in .tools/bin."; \
		GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION); }

clean:
	rm -rf bin .tools
