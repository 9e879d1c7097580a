// The finish tool. A codemap ends the run as the model wrote it only if it is valid, its citations hold,
// the names in its prose exist, and the cited files are as the model read them.

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxFinishes     = 3                // with false citations, before lmg prints the rest
	maxSearchedFile = 4 * MiB          // for a name; the rest of a larger file is data
	nameSearchTime  = 10 * time.Second // past it, a round with the model is quicker
)

// A doubt is a reason not to call a codemap answered. It goes back to the model once. If it stays,
// the codemap is partial and the user is told why.
type doubt struct{ cause, cure string }

// finish returns the codemap to print, or else every fault that the model has to mend.
func (a *agent) finish(ctx context.Context, arguments []byte) (m *codemap, refusal string) {
	a.con.doing("round %d: checking the answer", a.rounds)
	evidence := newChecker(a.repo, a.con).withShown(a.wasShown).withHistory(a.box.read, a.box.whyNoHistory())
	d := parseDraft(arguments)
	unverified := evidence.verify(ctx, d.Nodes)
	doubts := append(a.changedFiles(d.Nodes), a.unknownNames(ctx, d.codemap)...)
	if len(d.faults) == 0 {
		a.finishes++
	}
	mendable := len(unverified) > 0 || slices.ContainsFunc(doubts, func(x doubt) bool { return a.sentBack[x].IsZero() })
	if len(d.faults) > 0 || mendable && a.finishes < maxFinishes && !a.isStuck() && !a.isLate() {
		if partial := d.salvage(unverified); partial != nil {
			a.salvaged = a.complete(ctx, evidence, partial, doubts)
		}
		return nil, a.refuse(d, unverified, doubts)
	}
	if len(unverified) > 0 {
		a.con.warn(`%d of %d citations could not be verified: they are under "unverified", and the status is partial`,
			len(unverified), len(d.Nodes))
		d.setAside(unverified)
	}
	return a.complete(ctx, evidence, d.codemap, doubts), ""
}

func (a *agent) refuse(d *draft, unverified []node, doubts []doubt) string {
	faults := d.faults
	for _, n := range unverified {
		faults = append(faults, d.describe(n))
	}
	for _, x := range doubts {
		faults = append(faults, x.cause+": "+x.cure)
		a.sentBack[x] = time.Now()
	}
	refusal := "Invalid codemap:\n- " + strings.Join(firstFaults(faults), "\n- ")
	a.con.debug("round %d: %s", a.rounds, refusal)
	return clip(refusal, maxCallOutput) + "\nMend these and call finish again with the whole codemap."
}

// complete adds the fields that lmg fills in.
func (a *agent) complete(ctx context.Context, evidence *checker, m *codemap, doubts []doubt) *codemap {
	if len(a.attachment) > a.history.partLimit {
		doubts = append(doubts, doubt{cause: "the middle of the attachment was cut to fit the model's context"})
	}
	if a.doubts = doubts; len(doubts) > 0 || a.closing {
		m.Status = statusPartial
	}
	m.Usage = &a.usage
	evidence.addHashes(ctx, m)
	if a.forReader {
		m.Question = a.typed()
		evidence.addFullExcerpts(ctx, m)
	} else if a.excerpts {
		m.Question = a.typed()
		evidence.addExcerpts(ctx, m)
	}
	return m
}

// wasShown reports whether the opening, a command or its output has named the file.
func (a *agent) wasShown(file string) bool {
	const before, after = `(^|[^\pL\pN_./-])`, `($|[^\pL\pN_./])` // so that it is not part of a longer path
	absolute := filepath.Join(a.repo.root, file)
	either := `((\./)?` + regexp.QuoteMeta(file) + `|` + regexp.QuoteMeta(absolute) + `)`
	named, err := regexp.Compile(before + either + after)
	if err != nil { // the path is not UTF-8
		return false
	}
	names := func(text string) bool {
		return (strings.Contains(text, file) || strings.Contains(text, absolute)) && named.MatchString(text)
	}
	return names(a.history.user) ||
		slices.ContainsFunc(a.ran, func(j job) bool { return names(j.command) || names(j.output) })
}

// changedFiles doubts the cited files that changed after the run began, or again after they went back.
// The inode's time also tells of a file that was moved into place. One in the future is another clock's.
func (a *agent) changedFiles(nodes []node) (doubts []doubt) {
	for _, n := range nodes {
		l := n.place()
		var stat unix.Stat_t
		if l.path == "" || unix.Stat(filepath.Join(a.repo.root, l.path), &stat) != nil {
			continue // a false citation, or one at a revision
		}
		x := doubt{l.path + " changed during the run", "read the cited lines again"}
		changed := time.Unix(stat.Ctim.Unix())
		if changed.After(cmp.Or(a.sentBack[x], a.began)) && changed.Before(time.Now()) && !slices.Contains(doubts, x) {
			doubts = append(doubts, x)
		}
	}
	return doubts
}

// unknownNames doubts the names in the prose that are neither in what the model was shown nor in the tree.
// The question's guesses and lmg's notes about them are no evidence.
func (a *agent) unknownNames(ctx context.Context, m *codemap) (doubts []doubt) {
	if m.Status == "not_found" { // which may name what is absent
		return nil
	}
	prose := m.Summary
	_, shown := a.separate()
	shown += a.history.facts
	for _, n := range m.Nodes {
		prose += "\n" + n.Description
		shown += "\n" + n.Location // which is checked by itself
	}
	names := codeNames(prose)
	names.dropThoseIn([]byte(shown))
	for _, j := range a.ran {
		names.dropThoseFoundBy(j)
	}
	names.dropThoseInTree(ctx, a.repo, min(nameSearchTime, time.Until(a.stopAt)))
	for _, name := range slices.Sorted(maps.Values(names)) {
		doubts = append(doubts, doubt{
			fmt.Sprintf("the answer names %.100q, which was not found in the repository", name),
			"use the code's own name, or leave it out",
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
	hexadecimal  = regexp.MustCompile(`^[\da-f]{7,40}$`)
	pluralEnding = regexp.MustCompile(`(ie|e)?s$`)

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

// dropThoseIn changes the text. Names are ASCII, for which this is many times faster than bytes.ToLower.
func (names nameSet) dropThoseIn(text []byte) {
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	maps.DeleteFunc(names, func(stem, _ string) bool { return bytes.Contains(text, []byte(stem)) })
}

var (
	errorLine = regexp.MustCompile(`^(\S*/bin/)?[\w-]+: |No such file`) // as in "fatal: bad revision"
	lettered  = regexp.MustCompile(`\w*[a-zA-Z]\w*`)
)

// dropThoseFoundBy does not count the command's own words in an error, or in a line that has no others.
func (names nameSet) dropThoseFoundBy(j job) {
	isOwn := func(word string) bool { return strings.Contains(j.command, word) }
	for line := range strings.Lines(j.output) {
		if len(names) == 0 {
			return
		}
		others := slices.DeleteFunc(lettered.FindAllString(line, -1), isOwn)
		if len(others) == 0 || errorLine.MatchString(line) {
			line = strings.Join(others, " ")
		}
		names.dropThoseIn([]byte(line))
	}
}

// dropThoseInTree reads the text files only until no name is left.
func (names nameSet) dropThoseInTree(ctx context.Context, r *repo, limit time.Duration) {
	var mu sync.Mutex
	files := r.list(ctx).files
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
		if names.dropThoseIn(text); len(names) == 0 {
			stop()
		}
	})
}
