// The redactor. A run has one, and whatever leaves lmg passes through it.
//
// It removes the secrets that it was told of, and the credentials in any URL. It works on JSON
// as on plain text, and a second pass changes nothing.

package main

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	redactedMark   = "[redacted]"
	minTokenLength = 16 // a shorter user name in a URL is only a name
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
