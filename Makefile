# `make build` and `make test` need only Go. The other targets install what they need under .cache/.

export CGO_ENABLED = 0
# With one set of flags, the targets share what they compile.
export GOFLAGS += -trimpath
export TLAYOUT = $(CURDIR)/bin/tlayout

SEED ?= 1
CASES ?= 20000
FUZZTIME ?= 1m

LIVE_ENV = .cache/live
LIVE_PACKAGES = python=3.12 pytorch-cpu=2.13 numpy=2.5 einops safetensors pytest ruff mypy
PYTHON ?= $(LIVE_ENV)/bin/python
NEEDS_PYTHON = $(filter $(LIVE_ENV)/%,$(PYTHON))

# The ends of the range that trace supports.
TORCH_oldest = python=3.9 pytorch-cpu=2.4
TORCH_newest = python=3.13 pytorch-cpu=2.14

.PHONY: build test test-race test-live test-trace-oldest test-trace-newest lint fuzz bench profile docs dist clean

build:
	go build -o bin/tlayout ./cmd/tlayout

# With the profile, every package would be compiled twice.
test:
	go test -pgo off ./...

# Only the tests of these packages run code on several goroutines. GORACE spares each process a second's wait at its exit.
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -pgo off -race ./cmd/tlayout ./internal/cli ./internal/python/lib ./internal/trace

$(LIVE_ENV)/bin/python:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(LIVE_ENV) --channel conda-forge $(LIVE_PACKAGES)

TYPED_PYTHON = internal/syntax/testdata testdata/oracle testdata/bench testdata/checkpoints testdata/live/programs testdata/live/random_programs.py \
	internal/trace/tracer

# These import each other by their real names, so they are checked apart from the library's typing.py and its like.
FRAMEWORKS = $(addprefix internal/python/lib/py/,torch einops timm)

lint: $(NEEDS_PYTHON)
	@unformatted=$$(gofmt -l cmd internal); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	go tool -modfile=.ci/tools.mod staticcheck ./...
	$(PYTHON) -m ruff check --config .ci/ruff.toml --cache-dir .cache/ruff internal testdata
	$(PYTHON) -m mypy --strict --cache-dir .cache/mypy $(TYPED_PYTHON)
	$(PYTHON) -m mypy --config-file .ci/mypy-library.ini --cache-dir .cache/mypy-library
	rm -rf .cache/frameworks && mkdir .cache/frameworks && cp -R $(FRAMEWORKS) .cache/frameworks
	$(PYTHON) -m mypy --config-file .ci/mypy-library.ini --cache-dir .cache/mypy-frameworks --no-site-packages --no-explicit-package-bases .cache/frameworks

test-live: build $(NEEDS_PYTHON)
	PYTHONPATH=testdata $(PYTHON) -m oracle compare --seed $(SEED) --cases $(CASES) $(TLAYOUT)
	$(PYTHON) -m unittest discover --start-directory testdata/live
	SEED=$(SEED) SYNTAX_PYTHON=$$($(PYTHON) -c 'import sys; print(sys.executable)') go test -pgo off -count 1 -run Live ./internal/syntax

.cache/torch-%/bin/python:
	micromamba create --yes --quiet --prefix $(CURDIR)/.cache/torch-$* --channel conda-forge $(TORCH_$*) numpy einops

test-trace-oldest test-trace-newest: test-trace-%: build .cache/torch-%/bin/python
	.cache/torch-$*/bin/python -m unittest discover --start-directory testdata/live --pattern 'test_trace_*.py'

# Left to minimize each input that finds new code, the fuzzer does little else.
fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test $$package -pgo off -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x || exit 1; \
		done; \
	done

bench: build $(NEEDS_PYTHON)
	for name in explain_speed model_speed scaling inspect_speed loops_speed trace_overhead; do \
		echo "== $$name"; PYTHONPATH=testdata $(PYTHON) -m bench.$$name || exit 1; \
	done
	go test -run '^$$' -bench . ./...

# Records the profile that guides the compiler. A stale one costs a little speed, and nothing else.
profile:
	go test ./cmd/tlayout -pgo off -run '^$$' -bench Batch -benchtime 8s -o bin/profiled -cpuprofile $(CURDIR)/bin/cpu.pprof
	go tool pprof -proto -symbolize none bin/profiled bin/cpu.pprof > cmd/tlayout/default.pgo

dist:
	rm -rf dist
	go run ./internal/dist dist $(VERSION)

# Rewrites the examples in the docs, docs/ops.md and the golden files from the present output.
docs:
	go test -pgo off ./cmd/tlayout -update

clean:
	rm -rf bin dist .cache
