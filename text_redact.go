// The redactor. A run has one, and whatever leaves lmg passes through it.
//
// It removes the secrets that it was told of, and the credentials in any URL. It works on JSON
// as on plain text, and a second pass changes nothing.

package main

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	redactedMark    = "[redacted]"
	minTokenLength  = 16 // a shorter user name in a URL is only a name
	minRandomLength = 10 // a shorter value may be anywhere in the code
	minRandomPart   = 7  // a shorter part is an abbreviation, such as k8s or sha256
)

// A redactor is safe for concurrent use.
type redactor struct {
	mu      sync.RWMutex
	secrets []string // longest first, since one may hold another
}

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

func (r *redactor) redact(text string) string {
	return redactURLs(r.redactKnown(text))
}

// redactKnown removes only the secrets that were added.
func (r *redactor) redactKnown(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, redactedMark)
	}
	return text
}

var (
	urlRest  = regexp.MustCompile("://[^\\x00- \"'`\\\\<>]*")
	urlLogin = regexp.MustCompile(`://([\w.%+~@${}-]*)(?::([^/]*))?@(sha256:)?`)
	urlToken = regexp.MustCompile(`(?i)[?&]([\w-]*(token|key|secret|password|signature)|sig)=[\w.%+/=~-]+`)
	urlPort  = regexp.MustCompile(`^\d+[?#,;&|)]`) // so the @ belongs to whatever follows the URL

	urlPlaceholder = regexp.MustCompile(`^(` + strings.Join([]string{
		`\W*`,                   // ***, …, (.*)
		`.*[{}\[\]].*`,          // ${pw}, {{ pw }}, [^@]+, and the mark itself
		`\$\w+|\$\(.*`,          // $PW, $(cat pw)
		`%[a-z]|%\(.*|%\w+%`,    // %s, %(pw)s, %PW%
		`[A-Z_-]+`,              // YOUR_PASSWORD
		`(?i:x+|x-oauth-basic)`, // xxx, and GitHub's filler
		`(?i:(my|your)?[_-]?(pass|passwd|password|pwd?|secret|token))`,
	}, "|") + `)$`)
)

// redactURLs runs the slower patterns only on URLs.
func redactURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlRest.ReplaceAllStringFunc(text, func(url string) string { return redactQuery(redactLogin(url)) })
}

// redactLogin takes the password, or else a token that stands as the user's name.
func redactLogin(url string) string {
	if !strings.Contains(url, "@") {
		return url
	}
	return urlLogin.ReplaceAllStringFunc(url, func(login string) string {
		m := urlLogin.FindStringSubmatch(login)
		user, password, digest := m[1], m[2], m[3]
		switch {
		case digest != "" || urlPort.MatchString(password): // as in docker://image:tag@sha256:…
			return login
		case password != user && !urlPlaceholder.MatchString(password):
			return "://" + user + ":" + redactedMark + "@"
		case password != redactedMark && len(user) >= minTokenLength && !urlPlaceholder.MatchString(user):
			return "://" + redactedMark + strings.TrimPrefix(login, "://"+user)
		}
		return login
	})
}

func redactQuery(url string) string {
	if !strings.Contains(url, "=") {
		return url
	}
	return urlToken.ReplaceAllStringFunc(url, func(parameter string) string {
		name, value, _ := strings.Cut(parameter, "=")
		if len(value) < minTokenLength || !strings.ContainsAny(value, "0123456789") {
			return parameter
		}
		return name + "=" + redactedMark
	})
}

var secretName = regexp.MustCompile(`(?i)secret|token|passw|passphrase|pwd|credential|cookie|signature|private|salt|` +
	`authoriz|(key|pass|auth)s?([^a-z]|$)|(^|[^a-z])(sig|pat|pw|jwt)$`)

// soundsSecret reports whether a key, header or parameter of this name may hold a secret.
// Many such names hold none (sort_key), so ask looksRandom of the value too.
func soundsSecret(name string) bool { return secretName.MatchString(name) }

var (
	pathOrReference = regexp.MustCompile(`\s|://|^[~.]+/|(^|[/\\])[a-z]{3,}[/\\]|\.[a-z]{2,5}$|^\$[A-Z_]+$|\$[{(][\w-]+|\{\{|^<.*>$`)

	// As in changeme, MAX, sha256, OAuth2Client and 31536000.
	plainWord       = regexp.MustCompile(`^([a-z]*(\d{0,4}[A-Z]+[a-z]{2,})*[A-Z]*\d{0,4}|\d{1,14})$`)
	unpronounceable = regexp.MustCompile(`[b-df-hj-np-tv-xz]{6}`)
)

// looksRandom reports whether value could be a generated secret or a password. A path, a URL, a reference to
// a variable and a name made of words are not: blanking those wherever they occur would harm true results.
func looksRandom(value string) bool {
	if len(value) < minRandomLength || pathOrReference.MatchString(value) {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./:,", r) || r >= utf8.RuneSelf }
	return slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), func(part string) bool {
		return len(part) >= minRandomPart && !isPlainWord(part)
	})
}

// envSetting also matches one that is commented out, since an old key may still work.
var envSetting = regexp.MustCompile("(?m)^[\\W]*(?:(?:export|set) +)?([\\w.-]+)[ \t]*[=:][ \t]*" +
	"(?:\"((?:[^\"\\\\\n]|\\\\.)*)\"|'([^'\n]*)'|`([^`\n]*)`|(.*?)(?:[ \t]#|$))")

// addEnvFile learns the random values of an env file's secret keys, and the random passwords in its URLs.
func (r *redactor) addEnvFile(text string) {
	var values []string
	for _, m := range envSetting.FindAllStringSubmatch(text, -1) {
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

func isPlainWord(part string) bool {
	return plainWord.MatchString(part) && (!unpronounceable.MatchString(part) || strings.Contains(part, "xxx"))
}
