PREFIX ?= /usr/local
COMMIT := $(shell git describe --always --dirty 2>/dev/null || echo unknown)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.commit=$(COMMIT)'
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: lmg demo test cover lint bench install dist clean

lmg:
	$(BUILD) -o lmg .

demo: lmg
	@scripts/demo "$$Q"

install: lmg
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 lmg '$(DESTDIR)$(PREFIX)/bin/lmg'

clean:
	rm -rf lmg dist .cover
