export CGO_ENABLED := 0
export PATH := $(CURDIR)/.tools/bin:$(PATH)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/cantor-iac/cantor/internal/cli.version=$(VERSION)

.PHONY: build demo test lint bench dist generate

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo:
	scripts/demo

test:
	scripts/tools kubernetes helm kustomize sops editors forges moto temporal typescript
	go test -timeout 18m ./...

# golangci-lint caches findings with absolute paths, so two checkouts cannot share its cache.
lint:
	scripts/tools golangci-lint
	go vet ./...
	env GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' golangci-lint run

bench: build
	scripts/tools kubernetes helm kustomize typescript
	go run ./bench $(BENCH)

dist:
	VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' scripts/dist

generate:
	scripts/tools kubernetes
	go generate ./...
