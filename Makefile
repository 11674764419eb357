# Each target gets what it lacks. Pinned tools go in .tools, which git ignores.

GOLANGCI_LINT_VERSION := v2.15.0
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
ACTIONLINT_VERSION := v1.7.12

# The ends of the tested range. Each driver's Traits name the same, for `doctor`.
AGENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5
OLDEST_AGENTS := @anthropic-ai/claude-code@2.1.328 @openai/codex@0.169.0 opencode-ai@1.18.33

# The commits that were released. `make compat` holds this checkout to each.
RELEASES := 072507a

VERSION = $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null || echo devel))
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# Root and packagers install for everyone. Anyone else needs no sudo.
PREFIX ?= $(if $(DESTDIR)$(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

BINARY := bin/ciurma
SHARE := bin/share
DIST := dist

MAN_PAGE := man/man1/ciurma.1
FOR_BASH := bash-completion/completions/ciurma
FOR_ZSH := zsh/site-functions/_ciurma
FOR_FISH := fish/vendor_completions.d/ciurma.fish
SHARED := $(MAN_PAGE) $(FOR_BASH) $(FOR_ZSH) $(FOR_FISH)

MANUAL := CGO_ENABLED=0 GOOS= GOARCH= go run -trimpath ./cmd/internal/manual

TAGS := agents,stress,bench,compat
LIKE_MAC = $(sort $(dir $(shell grep -rlE --include '*.go' '^//go:build.*likemac' ./*)))
SCRIPTS = .ci/run $(shell find . -name '.?*' -prune -o -name '*.sh' -print)

.PHONY: build share install uninstall dist docs demo test test-mac test-agents test-oldest test-latest test-tmux test-install compat bench stress lint agents golangci-lint apidiff actionlint clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X ciurma/cmd/internal/cli.release=$(VERSION)' -o "$(BINARY)" ./cmd/ciurma

# The man page and the completions.
share:
	@for file in $(SHARED); do mkdir -p "$(SHARE)/$${file%/*}"; done
	@$(MANUAL) man >"$(SHARE)/$(MAN_PAGE)"
	@$(MANUAL) bash >"$(SHARE)/$(FOR_BASH)"
	@$(MANUAL) zsh >"$(SHARE)/$(FOR_ZSH)"
	@$(MANUAL) fish >"$(SHARE)/$(FOR_FISH)"

install: build share
	@umask 022; mkdir -p "$(DESTDIR)$(PREFIX)/bin" && install -m 755 "$(BINARY)" "$(DESTDIR)$(PREFIX)/bin/ciurma" || \
		{ echo "Cannot install in $(DESTDIR)$(PREFIX): give a PREFIX that you may write to." >&2; exit 1; }
	@umask 022; for file in $(SHARED); do \
		to="$(DESTDIR)$(PREFIX)/share/$$file"; \
		mkdir -p "$${to%/*}" && install -m 644 "$(SHARE)/$$file" "$$to" || exit; \
	done
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/ciurma, with its man page and completions."
	@[ -n "$(DESTDIR)" ] || [ "$$(command -v ciurma)" = "$(PREFIX)/bin/ciurma" ] || \
		echo 'To run it by name: export PATH="$(PREFIX)/bin:$$PATH"'

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/ciurma" $(SHARED:%="$(DESTDIR)$(PREFIX)/share/%")

dist:
	@MAKE="$(MAKE)" scripts/dist.sh "$(DIST)" "$(VERSION)" $(PLATFORMS)

docs:
	@mkdir -p bin
	$(MANUAL) markdown >bin/commands.md
	mv bin/commands.md docs/commands.md

# A team of workers checks this repository. It needs no model and no key.
demo: build
	@scripts/need.sh tmux
	@scripts/demo.sh

# The race detector would sleep for a second as each package ends. `make lint` runs vet.
test:
	@scripts/need.sh tmux cc ps
	GORACE=atexit_sleep_ms=0 go test -race -vet=off -p 4 -timeout 20m ./...

# The same tests on Linux shaped like a Mac. TESTS='-run Rules ./cmd/ciurma' picks some.
test-mac:
	@scripts/test-mac.sh $(or $(TESTS),./...)

# The real agent CLIs against a scripted model, cut off from the network.
test-agents: agents
	scripts/test-agents.sh .tools/agents ./cmd/ciurma/agents/... ./internal/testkit/... ./panes/inline/...

test-oldest:
	@scripts/install-agents.sh .tools/agents-oldest $(OLDEST_AGENTS)
	scripts/test-agents.sh .tools/agents-oldest -run 'Conformance|TestedRange' ./cmd/ciurma/agents

# Whatever npm has today, so it is no part of .ci/run.
test-latest:
	@scripts/install-agents.sh .tools/agents-latest @anthropic-ai/claude-code@latest @openai/codex@latest opencode-ai@latest
	scripts/test-agents.sh .tools/agents-latest -skip TestedRange ./cmd/ciurma/agents

test-tmux:
	scripts/test-tmux-versions.sh

test-install:
	@scripts/need.sh git tmux
	MAKE="$(MAKE)" scripts/test-install.sh

compat: apidiff
	@scripts/need.sh git tmux
	scripts/compat.sh $(RELEASES)

# ciurma beside Claude Code's own teams. ROW=spawn runs one part: see docs/performance.md.
bench: build agents
	@[ "$$(uname)" = Linux ] || { echo "The benchmark reads /proc, so it takes Linux." >&2; exit 1; }
	@scripts/need.sh tmux
	@go mod download
	@CIURMA_TEST_BINARY="$(abspath $(BINARY))" scripts/offline.sh \
		go test -C cmd/ciurma/bench -tags bench -count 1 -timeout 30m -run 'TestTargets/($(ROW))'

# It ends with every end-to-end test on a ciurma that has the race detector.
stress:
	@scripts/need.sh tmux cc
	go test -tags stress -run TestStress -v -p 1 -timeout 60m ./inbox ./cmd/ciurma
	go build -race -o bin/race/ciurma ./cmd/ciurma
	CIURMA_TEST_BINARY="$(CURDIR)/bin/race/ciurma" go test -count 1 -timeout 30m ./cmd/ciurma

lint: golangci-lint actionlint
	@scripts/need.sh shellcheck
	.tools/bin/golangci-lint run --build-tags $(TAGS) ./...
	go vet -tags $(TAGS) ./...
	.tools/bin/golangci-lint run --build-tags likemac $(LIKE_MAC)
	GOOS=darwin GOARCH=arm64 go build ./...
	GOOS=darwin GOARCH=arm64 go vet -tags $(TAGS) ./...
	shellcheck $(SCRIPTS)
	.tools/bin/actionlint .github/workflows/*.yml

agents:
	@scripts/install-agents.sh .tools/agents $(AGENTS)

# $(call get_tool,PACKAGE,VERSION) puts the target's program in .tools/bin, unless that version is there.
get_tool = go version -m .tools/bin/$@ 2>/dev/null | grep -q '^[[:space:]]mod[[:space:]].*[[:space:]]$(2)[[:space:]]' || { \
	echo "Installing $@ $(2) in .tools/bin."; \
	GOBIN="$(CURDIR)/.tools/bin" go install $(1)@$(2); }

golangci-lint:
	@$(call get_tool,github.com/golangci/golangci-lint/v2/cmd/golangci-lint,$(GOLANGCI_LINT_VERSION))

apidiff:
	@$(call get_tool,golang.org/x/exp/cmd/apidiff,$(APIDIFF_VERSION))

actionlint:
	@$(call get_tool,github.com/rhysd/actionlint/cmd/actionlint,$(ACTIONLINT_VERSION))

clean:
	rm -rf bin dist .tools
