export CGO_ENABLED := 0
export PATH := $(CURDIR)/.tools/bin:$(PATH)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/cantor-iac/cantor/internal/cli.version=$(VERSION)

.PHONY: build demo test race lint bench dist generate

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo:
	scripts/demo

# The slowest packages mostly wait for servers, so they start first and others run beside them.
test:
	scripts/tools kubernetes helm kustomize sops editors forges moto temporal typescript
	go test -p 3 -timeout 18m ./internal/provider/k8s ./internal/op ./...

# The tests that use several cores most, under the race detector.
RACE ?= TestConformance/^(edit|prune)$$|TestSourceCannotTell|TestFindings|TestDriftIsRead
race: export CGO_ENABLED := 1
race: export GORACE := halt_on_error=1 atexit_sleep_ms=0
race:
	scripts/tools kubernetes moto
	go test -race -vet=off -gcflags=all=-dwarf=false -timeout 5m -run '$(RACE)' \
	  ./internal/provider/all ./internal/provider/k8s ./internal/provider/aws ./internal/provider/azure ./internal/lsp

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
