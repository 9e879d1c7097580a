// The names in an answer's prose: what is plainly code has to exist, unless it is in double quotes.

package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxSearchedFile = 4 * MiB          // for a name; the rest of a larger file is data
	nameSearchTime  = 10 * time.Second // past it, a round with the model is quicker
)

// unknownNames doubts the names in the prose that are neither in what the model was shown nor in the tree.
// The question's guesses and lmg's notes about them are no evidence.
func (a *agent) unknownNames(ctx context.Context, m *codemap) (doubts []doubt) {
	if m.Status == statusNotFound { // which may name what is absent
		return nil
	}
	prose := m.Summary
	shown := []string{a.text + a.history.facts}
	for _, n := range m.Nodes {
		prose += "\n" + n.Description
		shown = append(shown, n.Location) // which is checked by itself
	}
	names := codeNames(prose)
	names.dropThoseIn(strings.Join(shown, "\n"))
	for _, run := range a.ran {
		names.dropThoseFoundBy(run)
	}
	names.dropThoseInTree(ctx, a.repo, min(nameSearchTime, time.Until(a.stopAt)))
	for _, name := range slices.Sorted(maps.Values(names)) {
		doubts = append(doubts, doubt{
			fmt.Sprintf("the answer names %.100q, which was not found in the repository", name),
			"use the code's own name; or, if it is a proposal, an example or the platform's, put it in double quotes",
		})
	}
	return doubts
}

// A nameSet has names as they were written, each under the text that would show it to exist: in lower case,
// and with no plural ending. It may be part of a longer name, since refusing a true answer costs a paid round.
type nameSet map[string]string

var (
	pathInProse = regexp.MustCompile(`[\w~/.-]*?\w(\.(` + sourceExtensions + ")\\b\\(?|/[ `])")
	wordInProse = regexp.MustCompile("`\\w+\\(|`?\\w+(\\(\\))?")
	codeShape   = regexp.MustCompile(`[a-zA-Z]\d*_|_[a-zA-Z]` + // snake_case
		`|[a-z]{2}[A-Z]|[A-Z]{3}[a-z]{3}` + // camelCase, PascalCase and JWTValidator, but not iPhone, MiB or OAuth
		"|\\(|^`[A-Z][a-z]") // call() and `Type`
	quotedInProse = regexp.MustCompile(`"[^"\n]*"|“[^”\n]*”|„[^“\n]*“|«[^»\n]*»|「[^」\n]*」`)
	hexadecimal   = regexp.MustCompile(`^[\da-f]{7,40}$`)
	pluralEnding  = regexp.MustCompile(`(ie|e)?s$`)

	// A route or a path on the user's machine; Node.js and its like; a call such as reply.json().
	notAFile = regexp.MustCompile(`^[/~]|^([A-Z]\w*|node)\.js$|\($`)

	// They have the shape of code, and a true answer may use them of a tree that does not.
	productNames = wordSet(`macos ipados watchos chromeos freebsd openbsd netbsd centos powershell javascript
		typescript coffeescript ecmascript webassembly github gitlab bitbucket circleci postgresql mariadb mongodb
		dynamodb couchdb duckdb influxdb cockroachdb sqlite sqlalchemy clickhouse bigquery elasticsearch opensearch
		rabbitmq graphql openapi fastapi openai chatgpt deepseek openid openssl openssh opentelemetry websocket webrtc
		webdav webauthn webkit websub activitypub youtube linkedin whatsapp tiktok facebook paypal wordpress
		cloudflare cloudfront cloudwatch digitalocean pagerduty sendgrid onedrive sharepoint powerpoint libreoffice
		imagemagick numpy scipy pytorch tensorflow nodejs nestjs nextjs intellij macbook camelcase pascalcase
		snake_case x86_64 ed25519`)
)

const sourceExtensions = `c|h|cc|cpp|hpp|cs|go|rs|py|rb|php|java|kt|swift|scala|exs?|dart|lua|[cm]?[jt]sx?|vue|` +
	`sh|sql|proto|tf|json|ya?ml|toml|ini|md`

// codeNames returns what is plainly code in a text. Numbers are not, since true ones are often derived.
func codeNames(prose string) nameSet {
	names := nameSet{}
	prose = quotedInProse.ReplaceAllString(prose, " ")
	for _, path := range pathInProse.FindAllString(prose+" ", -1) {
		if path = strings.TrimRight(path, " `"); !notAFile.MatchString(path) {
			names[strings.ToLower(strings.TrimLeft(path, "./"))] = path
		}
	}
	for _, word := range wordInProse.FindAllString(prose, -1) {
		name := strings.Trim(word, "`()_")
		stem := strings.ToLower(pluralEnding.ReplaceAllString(name, ""))
		isCommit := hexadecimal.MatchString(name) &&
			strings.ContainsAny(name, "abcdef") && strings.ContainsAny(name, "0123456789")
		isProduct := productNames[stem] || productNames[strings.ToLower(name)]
		if (isCommit || codeShape.MatchString(word)) && !isProduct {
			names[stem] = name
		}
	}
	return names
}

func (names nameSet) dropThoseIn(text string) {
	text = lowerASCII(text)
	maps.DeleteFunc(names, func(stem, _ string) bool { return strings.Contains(text, stem) })
}

var (
	errorLine = regexp.MustCompile(`^(\S*/bin/)?[\w-]+: |No such file`) // as in "fatal: bad revision"
	lettered  = regexp.MustCompile(`\w*[a-zA-Z]\w*`)
)

// dropThoseFoundBy does not count the command's own words in an error, or in a line that has no others.
func (names nameSet) dropThoseFoundBy(run bashCall) {
	isOwn := func(word string) bool { return strings.Contains(run.command, word) }
	for line := range strings.Lines(run.output) {
		if len(names) == 0 {
			return
		}
		others := slices.DeleteFunc(lettered.FindAllString(line, -1), isOwn)
		if len(others) == 0 || errorLine.MatchString(line) {
			line = strings.Join(others, " ")
		}
		names.dropThoseIn(line)
	}
}

// dropThoseInTree reads the text files only until no name is left.
func (names nameSet) dropThoseInTree(ctx context.Context, r scannedRepo, limit time.Duration) {
	var mu sync.Mutex
	files := r.tree.files
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	inParallel(ctx, len(files), func(_, i int) {
		text := []byte(files[i])
		r.scanListed(ctx, files[i], func(_ int, line []byte) bool {
			text = append(append(text, '\n'), line...)
			return len(text) < maxSearchedFile && bytes.IndexByte(line, 0) < 0
		})
		mu.Lock()
		defer mu.Unlock()
		names.dropThoseIn(string(text))
		if len(names) == 0 {
			stop()
		}
	})
}
