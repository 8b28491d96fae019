GO ?= go
PREFIX ?= $(HOME)/.local
GOLANGCI_VERSION := v2.15.0

COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null)
LDFLAGS := -s -w -X main.commit=$(COMMIT)
BINARY := $(CURDIR)/bin/freegent
SHARE = $(DESTDIR)$(PREFIX)/share
GOLANGCI := $(CURDIR)/bin/golangci-lint-$(GOLANGCI_VERSION)

# Without cgo the binary is static, and building needs no C compiler.
export CGO_ENABLED := 0
# Property tests are repeatable. Pass another seed to explore, or 0 for a random one.
export RAPID_SEED ?= 1

.PHONY: build run test test-race test-live bench lint install uninstall dist clean

build:
	$(GO) build -ldflags '$(LDFLAGS)' -o '$(BINARY)' ./cmd/freegent

run: build
	@'$(BINARY)' $(ARGS)

# The scenarios run the binary, which the test cache knows nothing about.
test: build
	FREEGENT_TEST_BINARY='$(BINARY)' $(GO) test -count=1 -timeout 20m ./...
	FREEGENT_TEST_BINARY='$(BINARY)' FREEGENT_TEST_GATEWAY=1 $(GO) test -count=1 -timeout 20m ./cmd/scenarios/screen ./cmd/scenarios/windows

test-race:
	CGO_ENABLED=1 $(GO) build -race -o '$(BINARY)-race' ./cmd/freegent
	CGO_ENABLED=1 FREEGENT_TEST_BINARY='$(BINARY)-race' $(GO) test -race -count=1 -timeout 60m ./...

test-live: build
	FREEGENT_TEST_BINARY='$(BINARY)' $(GO) test -count=1 -timeout 60m -p 1 -tags live -run '^TestLive' ./...

bench: build
	@FREEGENT_TEST_BINARY='$(BINARY)' $(GO) run ./cmd/bench $(ARGS)

lint:
	$(GO) vet -tags live ./...
	GOOS=darwin $(GO) vet ./cmd/freegent
	@test -x '$(GOLANGCI)' || { GOBIN='$(CURDIR)/bin' $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION) && mv bin/golangci-lint '$(GOLANGCI)'; }
	'$(GOLANGCI)' run
	@test -x bin/js/node_modules/.bin/tsc || npm install --silent --prefix bin/js typescript@7.1.2 @types/chrome@0.3.10
	bin/js/node_modules/.bin/tsc -p workspace/browser/extension

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 '$(BINARY)' '$(DESTDIR)$(PREFIX)/bin/freegent'
	install -d '$(SHARE)/man/man1' '$(SHARE)/bash-completion/completions' '$(SHARE)/zsh/site-functions' '$(SHARE)/fish/vendor_completions.d'
	'$(BINARY)' docs --man >'$(SHARE)/man/man1/freegent.1'
	'$(BINARY)' completion bash >'$(SHARE)/bash-completion/completions/freegent'
	'$(BINARY)' completion zsh >'$(SHARE)/zsh/site-functions/_freegent'
	'$(BINARY)' completion fish >'$(SHARE)/fish/vendor_completions.d/freegent.fish'
	@case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Now put it on your PATH: export PATH="$(PREFIX)/bin:$$PATH"' ;; esac

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/freegent' '$(SHARE)/man/man1/freegent.1' '$(SHARE)/bash-completion/completions/freegent' \
		'$(SHARE)/zsh/site-functions/_freegent' '$(SHARE)/fish/vendor_completions.d/freegent.fish'

# Every file in the packages has the commit's time, so that a build can be repeated.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || echo 0)
dist:
	$(GO) run ./cmd/dist -go '$(GO)' -commit '$(COMMIT)' -time '$(SOURCE_DATE_EPOCH)' $(if $(TARGETS),-targets '$(TARGETS)')

clean:
	rm -rf bin dist
