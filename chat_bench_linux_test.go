// What an endless reply costs.

package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func BenchmarkHostileReply(b *testing.B) {
	for name, c := range map[string]struct {
		text string
		mib  int
	}{"gigabyte": {" ", 1024}, "nested": {"[", 15}} {
		b.Run(name, func(b *testing.B) {
			chunk := []byte(strings.Repeat(c.text, MiB))
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for range c.mib {
					w.Write(chunk)
				}
			}))
			defer server.Close()
			began := time.Now()
			mib, _ := peak(b, server.URL, b.TempDir(), exitRemote, "Where?")
			b.ReportMetric(mib, "MiB")
			b.ReportMetric(time.Since(began).Seconds(), "s")
		})
	}
}
