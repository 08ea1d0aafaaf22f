.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build run test lint generate cross clean package dist image check-install check-image check-kubernetes check-cuda check-restart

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

# Tools that only the checks need are fetched into .cache, unless these name your own.
GOLANGCI_LINT ?= .cache/lint/bin/golangci-lint
NVCC ?= $(if $(filter linux/%,$(PLATFORM)),.cache/cuda/bin/nvcc)
CONDA_CREATE = micromamba create --quiet --yes --channel conda-forge --prefix

PACKAGE := dist/pointmsd-$(subst /,-,$(VERSION)-$(PLATFORM))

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
		(cd $$module && go vet -tags slow ./... && $(patsubst .cache/%,$(CURDIR)/.cache/%,$(GOLANGCI_LINT)) run); \
	done

generate: $(NVCC) ## Write the generated files again
	PATH="$$PATH:$(abspath $(dir $(NVCC)))" go generate ./...

cross: ## Check that everything builds without cgo, for amd64 and arm64
	CGO_ENABLED=0 GOARCH=amd64 go build ./...
	CGO_ENABLED=0 GOARCH=arm64 go build ./...
	CGO_ENABLED=0 GOARCH=arm64 go vet ./...

package: $(LIBRARY)
	$(GO_BUILD) -o $(PACKAGE)/pointmsd ./cmd/pointmsd
	cp LICENSE README.md $(LIBRARY) $(PACKAGE)/
	scripts/collect-licenses $(PACKAGE)/licenses

dist: package ## Pack the binary, ONNX Runtime's library and the licences into dist/
	tar -czf $(PACKAGE).tar.gz -C $(dir $(PACKAGE)) $(notdir $(PACKAGE))
	rm -r $(PACKAGE)

image: ## Build the container image pointmsd-serve with Docker
	docker build --build-arg VERSION=$(VERSION) --tag pointmsd-serve .

check-install: dist ## Serve from the archive and from `go install`, outside the checkout
	scripts/check-install $(PACKAGE).tar.gz

check-image: ARCH ?= $(notdir $(PLATFORM))
check-image: export BUILDAH_ISOLATION = chroot
check-image: export BUILDAH = buildah --storage-driver vfs --root $(CURDIR)/.cache/image/storage --runroot $(CURDIR)/.cache/image/run
check-image: ## Build the Dockerfile with buildah, as root, then run the image and call it; ARCH=arm64 under qemu
	VERSION=$(VERSION) scripts/build-image $(ARCH)
	unshare --net --mount scripts/check-image $(ARCH)

check-kubernetes: .cache/kubernetes/bin/kubectl ## Have a real kube-apiserver accept deploy/kubernetes
	PATH="$(CURDIR)/.cache/kubernetes/bin:$$PATH" scripts/check-kubernetes

check-cuda: build $(NVCC) .cache/onnxruntime-cuda/lib/libonnxruntime.so.1 ## Compile the CUDA kernels for each GPU, and start without one
	PATH="$$PATH:$(abspath $(dir $(NVCC)))" scripts/check-cuda $(abspath $(lastword $^))

check-restart: build ## Restart two replicas in turn behind nginx, under load
	scripts/check-restart

clean: ## Remove what was built and fetched
	rm -rf bin dist .cache

$(LIBRARY): scripts/fetch-onnxruntime
	scripts/fetch-onnxruntime $(PLATFORM) $@

.cache/lint/bin/golangci-lint:
	GOBIN=$(abspath $(@D)) go install -ldflags '-s -w' github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.cache/kubernetes/bin/kubectl:
	$(CONDA_CREATE) $(CURDIR)/.cache/kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16

.cache/cuda/bin/nvcc:
	$(CONDA_CREATE) $(CURDIR)/.cache/cuda $(addsuffix =12.9.86,cuda-nvcc-tools cuda-nvcc-impl)

.cache/onnxruntime-cuda/lib/libonnxruntime.so.1:
	CONDA_OVERRIDE_CUDA=12.9 $(CONDA_CREATE) $(CURDIR)/.cache/onnxruntime-cuda 'onnxruntime-cpp=1.26.0=*cuda129'

.cache/peers/bin/python:
	$(CONDA_CREATE) $(CURDIR)/.cache/peers python=3.11 pytorch-cpu=2.13 onnx 'onnxruntime=1.26.0=*cpu' open3d=0.19 scipy

.cache/python/bin/python:
	$(CONDA_CREATE) $(CURDIR)/.cache/python python=3.11 onnx=1.22.0 'onnxruntime=1.26.0=*cpu'

# The server's slow checks, each a set of tests in e2e.
.PHONY: accuracy stress footprint check-openapi check-telemetry
SLOW_TESTS = POINTMSD_ONNXRUNTIME=$(abspath $(LIBRARY)) go test -tags slow -count 1 -timeout 30m -v ./e2e -run

accuracy: $(LIBRARY) ## Post the test sets in POINTMSD_TESTDATA; CHECK=OnRooms, SPLIT=val, CLOUDS=N and MODEL='FILE...' are optional
	MODEL='$(foreach m,$(MODEL),$(or $(realpath $m),$m))' $(SLOW_TESTS) '^TestAccuracy$(CHECK)'

stress: $(LIBRARY) ## Run 256 unruly callers for 2 minutes under a 1 GiB budget, then SIGTERM under that load
	$(SLOW_TESTS) '^TestStress'

footprint: $(LIBRARY) ## Measure start-up, idle memory, and time and peak memory up to 10 million points
	$(SLOW_TESTS) '^TestFootprint'

check-openapi: $(LIBRARY) ## Lint openapi.yaml, and call the server through a client generated from it
	$(SLOW_TESTS) '^TestOpenAPI'

check-telemetry: $(LIBRARY) ## Try the Collector's OTLP receiver and promtool (from PATH); measure telemetry's cost
	$(SLOW_TESTS) '^TestTelemetry'

.PHONY: bench bench-train
PEERS_PYTHON ?= .cache/peers/bin/python
bench: $(LIBRARY) $(PEERS_PYTHON) ## Time every endpoint and batch command, and the peers in POINTMSD_TESTDATA; BENCH=AgainstPeers picks one table
	POINTMSD_PYTHON=$(abspath $(PEERS_PYTHON)) $(SLOW_TESTS) '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x

bench-train: $(PEERS_PYTHON) ## Time a training step of each task, and PyTorch's
	$(PEERS_PYTHON) -B $(POINTMSD_TESTDATA)/peer/time_peers.py train
	set -e; for cores in 1 2; do GOMAXPROCS=$$cores go test ./train -run '^$$' -bench Step -benchtime 8x; done
	GOMAXPROCS=1 OPTIMIZER=muon go test ./train -run '^$$' -bench Step/classify -benchtime 8x

.PHONY: fuzz
FUZZTIME ?= 10m
fuzz: ## Fuzz each file reader in turn, for FUZZTIME
	set -e; for target in $$(go test ./preprocess/format -list '^Fuzz' | grep '^Fuzz'); do \
		go test ./preprocess/format -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s; \
	done

.PHONY: playground check-playground
.cache/playground: $(wildcard api/playground/tools/*)
	mkdir -p $@
	cp $^ $@/
	npm install --prefix $@ --no-audit --no-fund --ignore-scripts
	touch $@

playground: .cache/playground ## Bundle the playground's copy of three.js again; needs Node.js
	$</node_modules/.bin/esbuild $</three.js --bundle --minify --format=esm --outfile=api/playground/assets/third_party/three.js
	cp $</node_modules/three/LICENSE api/playground/assets/third_party/three.LICENSE

check-playground: .cache/playground build ## Use the playground in Chromium; screenshots go to .cache/screenshots
	node $</check.js .cache/screenshots bin/pointmsd $(ARGS)
