.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build run test lint generate cross clean

PLATFORM := $(shell go env GOOS)/$(shell go env GOARCH)
MODULES := . $(patsubst %/go.mod,%,$(wildcard internal/*/*/go.mod))
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
GO_BUILD = go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)'

# pointmsd looks for ONNX Runtime beside itself. Without cgo, or on another platform, it has the Go engine alone.
ifeq ($(shell go env CGO_ENABLED),1)
LIBRARY_linux/amd64 := libonnxruntime.so.1
LIBRARY_linux/arm64 := libonnxruntime.so.1
LIBRARY_darwin/arm64 := libonnxruntime.1.dylib
endif
LIBRARY := $(addprefix .cache/$(PLATFORM)/,$(LIBRARY_$(PLATFORM)))

# Tools that only the checks need come from conda-forge, unless these name your own.
GOLANGCI_LINT ?= .cache/lint/bin/golangci-lint
CONDA_CREATE = micromamba create --quiet --yes --channel conda-forge --prefix

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: $(LIBRARY) ## Build bin/pointmsd, with ONNX Runtime's library beside it
	$(GO_BUILD) -o bin/pointmsd ./cmd/pointmsd
	$(if $(LIBRARY),ln -f $(LIBRARY) bin/)

run: build ## Build and serve; ARGS='--addr :9000' passes flags
	bin/pointmsd serve $(ARGS)

test: $(LIBRARY) ## Run the tests, on both engines
	POINTMSD_ONNXRUNTIME=$(abspath $(LIBRARY)) go test $(TESTFLAGS) ./...

lint: $(filter .cache/%,$(GOLANGCI_LINT)) ## Run go vet and golangci-lint on every module
	set -e; for module in $(MODULES); do \
		(cd $$module && go vet ./... && $(patsubst .cache/%,$(CURDIR)/.cache/%,$(GOLANGCI_LINT)) run); \
	done

generate: ## Write the generated files again
	go generate ./...

cross: ## Check that everything builds without cgo, for amd64 and arm64
	CGO_ENABLED=0 GOARCH=amd64 go build ./...
	CGO_ENABLED=0 GOARCH=arm64 go build ./...

clean: ## Remove what was built and fetched
	rm -rf bin dist .cache

$(LIBRARY): scripts/fetch-onnxruntime
	scripts/fetch-onnxruntime $(PLATFORM) $@

.cache/lint/bin/golangci-lint:
	$(CONDA_CREATE) $(CURDIR)/.cache/lint golangci-lint=2.12.2
