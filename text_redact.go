// The redactor. A run has one, and whatever leaves lmg passes through it.
//
// It blanks the secrets that it was told of, private keys, tokens of well-known forms, and logins.
// It blanks the secret alone and keeps every line break. It works on JSON as on plain text, and a second pass
// changes nothing.

package main

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	redactedMark   = "[redacted]"
	minTokenLength = 16 // a shorter user name or parameter in a URL is no token
	minKeyLine     = 40 // tools wrap a key at 64 to 76 columns, and people a little sooner
)

// A redactor is safe for concurrent use.
type redactor struct {
	mu      sync.RWMutex
	secrets []string // longest first, since one may hold another
}

// add learns secrets, as they are and as JSON spells them.
func (r *redactor) add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range secrets {
		quoted := string(encodeJSON(secret))
		for _, spelling := range []string{secret, quoted[1 : len(quoted)-1]} {
			if !slices.Contains(r.secrets, spelling) {
				r.secrets = append(r.secrets, spelling)
			}
		}
	}
	slices.SortStableFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
}

// envKey also matches one that is commented out, since an old key may still work.
const envKey = `(?m)^\W*(?:(?:export|set)[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*`

// envSetting captures a key, and then its value in one of the other groups.
var envSetting = regexp.MustCompile(envKey + anyOf(`
	"((?:[^"\\\n]|\\.)*)"  # KEY="a b"
	'([^'\n]*)'            # KEY='a b'
	\x60([^\x60\n]*)\x60   # KEY=\x60a b\x60
	(.*?)(?:[ \t]#|$)      # KEY=a
`))

// addEnvFile learns the random values of an env file's secret keys, and the random passwords in its URLs.
func (r *redactor) addEnvFile(text string) {
	var values []string
	for _, m := range envSetting.FindAllStringSubmatch(strings.ReplaceAll(text, "\r", "\n"), -1) {
		value := strings.Join(m[2:], "")
		if login := urlLogin.FindStringSubmatch(value); login != nil {
			decoded, _ := url.PathUnescape(login[2])
			values = append(values, login[2], decoded)
		}
		if soundsSecret(m[1]) {
			values = append(values, strings.Fields(value)...) // as in "Bearer TOKEN"
		}
	}
	r.add(slices.DeleteFunc(values, func(value string) bool { return !looksRandom(value) })...)
}

// redact needs a text whole: a line from the middle of a private key is like any other base64.
func (r *redactor) redact(text string) string {
	text = redactTokens(redactPrivateKeys(r.redactKnown(text)))
	return redactNamedValues(redactQueries(redactURLLogins(text)))
}

// redactKnown blanks only the secrets that were added.
func (r *redactor) redactKnown(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, redactedMark)
	}
	return text
}

// tokenForms has a pattern on each line, and then a comment. Each starts with a literal, which makes the search
// quick. The whole match is the secret, unless the pattern has a group: then that is, if it looks random.
var tokenForms = compileForms("", `
	gh[pousr]_[[:alnum:]]{30}\w*                                          # GitHub
	github_pat_\w{40,}
	gl(?:pat|dt|rt|ptt|cbt|ft|oas)-[\w-]{20,}(?:\.\w\w\.?\w{7,})?         # GitLab
	sk-[\w-]*[[:alnum:]]{20}[\w-]*                                        # OpenAI, Anthropic, OpenRouter, DeepSeek
	gsk_[[:alnum:]]{40,}                                                  # Groq
	xai-[[:alnum:]]{40,}
	hf_[[:alnum:]]{34,}                                                   # Hugging Face
	AKIA[A-Z\d]{16}\b                                                     # AWS
	ASIA[A-Z\d]{16}\b
	secret_access_key[ \\"':=>]+([\w+/]{40})
	SECRET_ACCESS_KEY[ \\"':=>]+([\w+/]{40})
	ecretAccessKey[ \\"':=>]+([\w+/]{40})
	AccountKey=([\w+/]{40,}=*)                                            # Azure
	AIza[\w-]{35,}                                                        # Google
	GOCSPX-[\w-]{24,}
	ya29\.[\w.-]{30,}
	sk_(?:live|test)_[[:alnum:]]{20,}                                     # Stripe
	rk_(?:live|test)_[[:alnum:]]{20,}
	whsec_[[:alnum:]]{24,}
	xox[abeoprs]-\d[\w-]{20,}                                             # Slack
	xapp-\d-[\w-]{20,}
	hooks\.slack\.com/[a-z]+/\w+/\w+/(?:\d+/)?(\w{20,})
	/api/webhooks/\d+/([\w-]{40,})                                        # Discord
	npm_[[:alnum:]]{36,}
	pypi-AgE[\w-]{50,}
	rubygems_[\da-f]{48}
	dckr_pat_[\w-]{24,}                                                   # Docker Hub
	SG\.[\w-]{22}\.[\w-]{43}                                              # SendGrid
	shp(?:at|ca|pa|ss)_[[:xdigit:]]{32}                                   # Shopify
	do[opr]_v1_[\da-f]{64}                                                # DigitalOcean
	hvs\.[\w-]{60,}                                                       # Vault
	eyJ[\w-]{10,}\.eyJ[\w-]{8,}(?:\.[\w-]+)?                              # JWT
	Bearer ([\w.~+/-]{20,}=*)
	AGE-SECRET-KEY-1\w{58}
	MII[\w+/]{2}[AQgw]IBA[AD][\w+/]{40,}=*                                # a private key with no BEGIN line
	LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklW|FQyBQUklW|PUEVOU1NI)[\w+/]+=*       # one in base64 again, as Kubernetes has it
`)

// midWord matches the two bytes before the sk- of disk-usage, but not an escape such as \n or %3D.
var midWord = regexp.MustCompile(`^[[:alpha:]]{2}$`)

func redactTokens(text string) string {
	for _, form := range tokenForms {
		if literal, _ := form.LiteralPrefix(); !strings.Contains(text, literal) {
			continue
		}
		var secrets [][]int
		for _, m := range form.FindAllStringSubmatchIndex(text, -1) {
			if len(m) > 2 && looksRandom(text[m[2]:m[3]]) {
				secrets = append(secrets, m[2:])
			} else if len(m) == 2 && !midWord.MatchString(text[max(m[0]-2, 0):m[0]]) {
				secrets = append(secrets, m)
			}
		}
		text = blankSpans(text, secrets)
	}
	return text
}

// blankSpans takes pairs of offsets, in the order of their starts.
func blankSpans(text string, spans [][]int) string {
	var b strings.Builder
	end := 0
	for _, span := range spans {
		if span[0] >= end {
			b.WriteString(text[end:span[0]] + redactedMark)
		}
		end = max(end, span[1])
	}
	return b.String() + text[end:]
}

const (
	jsonEscape = `\\(?:[bfnrt]|u[[:xdigit:]]{4})`
	base64Text = `(?:[[:alnum:]]|\\*/)(?:[[:alnum:]+]|\\*/)+=*` // its first letter is no plus, which may be a diff's
)

var (
	pemMarker = regexp.MustCompile(`----[- ](?:BEGIN|END) [A-Z\d ]+----`)

	// base64Run passes over an escape, or else captures some base64 and any sign that it ends its line or its string.
	// A line number or a path before a key's line has no such sign.
	base64Run = regexp.MustCompile(jsonEscape + `|(` + base64Text + `)(` + anyOf(`
		\\*["'\x60]        # "
		\\+[rn]            # \\n
		\x20*([\r\n<$^…]|$)  # <br>
	`) + `)?`)
)

// redactPrivateKeys blanks the base64 that follows a private key's BEGIN line or comes before its END line.
// Either is enough, since output may be cut. Whatever else is on those lines stays.
func redactPrivateKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	markers := append(pemMarker.FindAllString(text, -1), "")
	isPrivate := func(marker, word string) bool {
		return strings.Contains(marker, word) && strings.Contains(marker, "PRIVATE KEY")
	}
	var b strings.Builder
	for i, between := range pemMarker.Split(text, -1) {
		begun, ended := i > 0 && isPrivate(markers[i-1], "BEGIN"), isPrivate(markers[i], "END")
		if begun || ended {
			between = blankSpans(between, keyLines(between, ended))
		}
		b.WriteString(between + markers[i])
	}
	return b.String()
}

// keyLines finds the full lines of a key in the text, and the short one that follows them.
func keyLines(text string, ended bool) (spans [][]int) {
	afterFullLine := false
	for _, m := range base64Run.FindAllStringSubmatchIndex(text, -1) {
		if m[2] < 0 {
			continue
		}
		run, endsLine := text[m[2]:m[3]], m[4] >= 0
		switch {
		case isFullKeyLine(run) && (endsLine || text[m[3]] == ' '): // a shell turns a key's line breaks into spaces
			spans = append(spans, m[2:])
			afterFullLine = true
		case endsLine && afterFullLine:
			if ended || looksRandom(run) {
				spans = append(spans, m[2:])
			}
			afterFullLine = false
		}
	}
	return spans
}

// isFullKeyLine tells base64, of which over half is capitals and digits, from a long name, a path or a commit's hash.
func isFullKeyLine(run string) bool {
	count := 0
	for _, c := range run {
		if unicode.IsUpper(c) || unicode.IsDigit(c) {
			count++
		}
	}
	return len(run) >= minKeyLine && count >= len(run)/4 && run != strings.ToLower(run)
}
