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
	}{
		"gigabyte": {" ", 1024},
		"nested":   {"[", 15},
		"stream":   {event(`{"content":"word "}`), 1024},
		"deltas":   {event(`{"annotations":[{},{},{},{}]}`), 15},
	} {
		b.Run(name, func(b *testing.B) {
			chunk := []byte(strings.Repeat(c.text, MiB/len(c.text)))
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

// BenchmarkLongStream assembles a stream that is just under the limit.
func BenchmarkLongStream(b *testing.B) {
	thought := event(`{"reasoning":"word ","reasoning_details":[{"type":"reasoning.text","index":0,"text":"word "}]}`)
	body := strings.Repeat(thought, 15*MiB/len(thought)) + eventsOf(messageOfStep("finish", ""), 4)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, f := readResponse(200, nil, body); f != nil {
			b.Fatal(f)
		}
	}
}
