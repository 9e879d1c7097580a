// Credentials in URLs, and what only looks like them.

package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// In each of these, what stands between « and » must go, and nothing else.
const redactions = `git pull https://deploy:«hunter2»@example.com/r.git && x
DB="postgres://me@corp.com:«p@ss#w0rd»@db:5432/app" redis://:«pa$$word»@cache
https://«ghp_0123456789abcdefghij»@github.com https://«ghp_0123456789abcdefghij»:x-oauth-basic@github.com
https://a-rather-long-user-name:«%40hunter»@h https://${USER}:«hunter2»@h
https://proxy/?to=https://u:«hunter2»@h/ https://h/a?x=1&access_token=«0123456789abcdef»&y=2
ssh://git@host/r git@host:r https://name@bitbucket.org https://registry/@scope/p mailto:a@b
https://user:password@h https://u:${PW}@h https://u:$PW@h https://u:%s@h https://u:{pw}@h https://u:<pw>@h
https://u:YOUR_PASSWORD@h https://u:***@h postgres://postgres:postgres@db https://u:#{pw}@h
://(.*):(.*)@ ://[^:]+:[^@]+@
http://localhost:8080?mail=a@b http://h:80,a@b docker://alpine:3.1@sha256:ab https://h?key=a_long_name_of_a_setting`

func TestURLCredentials(t *testing.T) {
	for line := range strings.Lines(redactions) {
		want := line
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + redactedMark + want[strings.Index(want, "»")+len("»"):]
		}
		equal(t, "redacted", new(redactor).redact(strings.NewReplacer("«", "", "»", "").Replace(line)), want)
	}
}

func TestRedactionKeepsJSONAndSettles(t *testing.T) {
	t.Parallel()
	const alphabet = `a://|a://|:|:|@|@|/|u|hunter2|0123456789abcdef|?token=|&|"|\| |[redacted]|sha256:|80|,|é`
	parts := strings.Split(alphabet, "|")
	rng, r, changed := rand.New(rand.NewPCG(5, 6)), new(redactor), 0
	for range 8000 {
		var texts [2]string
		for i := range 24 {
			texts[i%2] += parts[rng.IntN(len(parts))]
		}
		whole := string(encodeJSON(texts))
		once := r.redact(whole)
		equal(t, "as JSON", once, string(encodeJSON([]string{r.redact(texts[0]), r.redact(texts[1])})))
		equal(t, "a second pass over "+whole, r.redact(once), once)
		if once != whole {
			changed++
		}
	}
	equal(t, "many were changed", changed > 200, true)
}

func TestSecretIsRedactedAsJSONSpellsIt(t *testing.T) {
	const secret = `pass"word\0123456789`
	r := new(redactor)
	r.add(secret)
	equal(t, "JSON", r.redact(string(encodeJSON([]string{"it is " + secret}))), `["it is [redacted]"]`)
}
