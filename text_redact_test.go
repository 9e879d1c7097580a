// Credentials in URLs, and what only looks like them.

package main

import (
	"math/rand/v2"
	"regexp"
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

func TestLooksRandom(t *testing.T) {
	for value := range strings.FieldsSeq(`Kq7canary41Zx9madeUp 0123456789abcdef Tr0ub4dor&3 SuperSecret123! xKqPzRtYwLmN
		3f2b8c1e-9a4d-4e7b-b1c2-7d5e6f8a9b0c /k3Jd8+Qw/Zp1xYv7Lm2Nb5Rt9Hs= qwhdkzlxmvnbprty insecure-x#7(k@2m!p9`) {
		equal(t, value, looksRandom(value), true)
	}
	for value := range strings.FieldsSeq(`changeme supersecretpassword your-api-key-here created_at_desc_v2 31536000000
		payments-service-api/billing.py /run/secrets/a8f3c2d1e9b7 ./a8f3c2d1e9b7 jwt2024rs256.pem C:\keys\signing
		https://a8f3c2d1e9b7.example.com/oauth2/token ${DB_PASSWORD:-x} $DB_PASSWORD <your-key-here> k8s-e2e-secret
		OAuth2AuthorizationCode REPLACE_WITH_YOUR_KEY refund_invoice xxxxxxxxxxxxxxxx Q7x`) {
		equal(t, value, looksRandom(value), false)
	}
}

func TestEnvFile(t *testing.T) {
	const file = `# Keys
export API_KEY=«a1b2c3d4e5f6»
  DB_PASSWORD = "«b1#2c3d4e5f6»" # the database's
SIGNING_SECRET='«c1$2c3d4e5f6»'
authToken=«d1b2c3d4e5f6» # since commit 0a1b2c3d4e5f
#OLD_TOKEN=«e1b2c3d4e5f6»
AUTHORIZATION="Bearer «f1b2c3d4e5f6»"
DATABASE_URL=postgres://shop:«g1b2%40c3d4e5f6»@db/shop
SMTP_PASS: «h1b2c3d4e5f6»
SECRET_KEY=
i1b2c3d4e5f6
BUILD_ID=j1b2c3d4e5f6
SESSION_SECRET=changeme-in-production
LAST_KEY=«k1b2c3d4e5f6»`
	for _, newline := range []string{"\n", "\r\n"} {
		text, want := markedSecrets(strings.ReplaceAll(file, "\n", newline))
		r := new(redactor)
		r.addEnvFile(text)
		equal(t, "the file", r.redactKnown(text), want)
		equal(t, "a URL's password, decoded", r.redact("g1b2@c3d4e5f6"), redactedMark)
	}
}

// markedSecrets returns a text without its « and », and the same with what stood between them redacted.
func markedSecrets(marked string) (text, redacted string) {
	return strings.NewReplacer("«", "", "»", "").Replace(marked),
		regexp.MustCompile("«[^»]*»").ReplaceAllString(marked, redactedMark)
}
