PREFIX ?= /usr/local
COMMIT := $(shell git describe --always --dirty 2>/dev/null || echo unknown)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.commit=$(COMMIT)'
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
STATICCHECK := honnef.co/go/tools/cmd/staticcheck@v0.8.2
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
PYTHON_TOOLS := ruff==0.17.8 mypy==2.5.0 gguf==0.19.0
FUZZTIME ?= 1m
JOBS ?= 3

# The question reaches the script as it was typed, dollar signs and all.
override Q := $(value Q)
export Q

# zsh and sh pass on the ~ of PREFIX=~/.local as it was typed.
untilde = $(patsubst ~/%,$(HOME)/%,$(patsubst ~,~/,$1))
BINDIR = $(call untilde,$(DESTDIR))$(call untilde,$(PREFIX))/bin

.PHONY: lmg demo eval eval-demo .tools/eval test test-platforms lint fuzz bench install dist clean

lmg:
	@$(BUILD) -o lmg .

demo: lmg
	@scripts/demo "$$Q"

# JOBS is how many questions are asked at a time, and ONLY names some of them, with commas between.
eval: lmg .tools/eval
	@.tools/eval -jobs '$(JOBS)' -only '$(ONLY)'

eval-demo: lmg .tools/eval
	@scripts/with-local-model .tools/eval -jobs 1 -only '$(ONLY)'

.tools/eval:
	@go build -o $@ ./scripts/eval

test:
	@scripts/test

# PARTS is some of container, old-kernel and arm64.
test-platforms:
	@scripts/test-platforms $(PARTS)

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w $$unformatted" >&2; exit 1; }
	for p in $(PLATFORMS); do GOOS=$${p%-*} GOARCH=$${p#*-} go vet ./... || exit; done
	GOBIN='$(CURDIR)/.tools' go install $(STATICCHECK)
	for os in linux darwin; do GOOS=$$os .tools/staticcheck ./... || exit; done
	shellcheck .ci/run scripts/demo scripts/with-local-model scripts/test scripts/test-platforms *.bash
	GOBIN='$(CURDIR)/.tools' go install $(ACTIONLINT)
	.tools/actionlint .github/workflows/*.yml
	python3 -m venv .tools/python
	.tools/python/bin/pip install --quiet --disable-pip-version-check $(PYTHON_TOOLS)
	.tools/python/bin/ruff check --no-cache scripts
	.tools/python/bin/mypy --strict --cache-dir .tools/mypy scripts

fuzz:
	for f in $$(go test -list '^Fuzz' . | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$f$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x . || exit; \
	done

bench: lmg
	go test -run '^$$' -bench . -benchtime 1x .

install: lmg
	mkdir -p '$(BINDIR)'
	install -m 755 lmg '$(BINDIR)/lmg'

# Without COPYFILE_DISABLE, a Mac's tar adds a ._ file beside each one.
dist:
	rm -rf dist
	for p in $(PLATFORMS); do \
		name=lmg-$(COMMIT)-$$p; \
		GOOS=$${p%-*} GOARCH=$${p#*-} $(BUILD) -o dist/$$name/lmg . && \
		cp -R README.md DESIGN.md skill.md CHANGELOG.md docs dist/$$name && \
		COPYFILE_DISABLE=1 tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit; \
	done
	cd dist && if command -v sha256sum >/dev/null; then sha256sum *.tar.gz; else shasum -a 256 *.tar.gz; fi >SHA256SUMS

clean:
	rm -rf lmg dist .tools
