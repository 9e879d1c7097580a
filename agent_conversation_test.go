// The real agent and client, against an endpoint in memory, in simulated time.

package main

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// A conversation is one run. Its repository holds session.c, unless it is given another.
type conversation struct {
	endpoint
	repo         *repo
	url          string
	instructions string // its AGENTS.md
	hints        string // stand in for the survey's text
	question     string
	attachment   string
	extra        fields
	timeout      time.Duration

	stderr bytes.Buffer
	dials  int
}

func simulated(t *testing.T, name string, f func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func scripted(steps ...string) *conversation { return &conversation{endpoint: endpoint{steps: steps}} }

func (c *conversation) task(t *testing.T) task {
	if c.repo == nil {
		c.repo = testRepo(t, map[string]string{"session.c": sessionC})
	}
	if c.instructions != "" {
		writeFiles(t, c.repo.root, map[string]string{"AGENTS.md": c.instructions})
	}
	cfg := &config{key: testKey, model: "scripted", extra: c.extra}
	cfg.url, _ = completionsURL(cmp.Or(c.url, "http://endpoint.invalid"))
	con := &console{out: &c.stderr, secrets: c.repo.secrets}
	con.secrets.add(cfg.secrets()...)
	asked := parseInquiry(cmp.Or(c.question, "Where is expiry handled?"), c.attachment)
	r := c.repo.scan(t.Context(), forSandbox)
	asked.compareWithTree(t.Context(), r)
	return task{inquiry: asked, repo: r, cfg: cfg, con: con, timeout: c.timeout}
}

// start returns the agent before its first request. The endpoint serves it until ctx ends.
func (c *conversation) start(ctx context.Context, t *testing.T) *agent {
	task := c.task(t)
	box, err := openSandbox(ctx, task.repo, true, task.con)
	must(t, err)
	t.Cleanup(box.close)
	task.box = box
	a, err := newAgent(task)
	must(t, err)
	t.Cleanup(a.close)
	a.brief(takeSurvey(ctx, task.repo, task.inquiry), surveyBudget)
	a.client.transport.Proxy = nil
	a.client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		c.dials++
		return c.dial(ctx), nil
	}
	if c.hints != "" {
		a.history.survey = func(budget int) string { return prefix(c.hints, budget) }
	}
	return a
}

func (c *conversation) run(t *testing.T) (*codemap, error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a := c.start(ctx, t)
	limited := ctx
	if c.timeout > 0 {
		var stop func()
		limited, stop = context.WithTimeout(ctx, c.timeout)
		defer stop()
	}
	m, err := a.answer(limited)
	if len(c.faults) > 0 {
		t.Errorf("the endpoint refused the history: %s\n%s", c.faults[0], c.last())
	}
	return m, err
}

func (c *conversation) answers(t *testing.T) *codemap {
	t.Helper()
	m, err := c.run(t)
	must(t, err)
	return m
}

func (c *conversation) fails(t *testing.T, code int, says ...string) {
	t.Helper()
	_, err := c.run(t)
	if err == nil || exitCode(err) != code {
		t.Fatalf("got %v, want exit %d", err, code)
	}
	contains(t, err.Error(), says...)
}

func (c *conversation) last() string { return c.requests[len(c.requests)-1] }

func (c *conversation) waits() (seconds []int) {
	for i := range c.times[1:] {
		seconds = append(seconds, int(c.times[i+1].Sub(c.times[i]).Seconds()))
	}
	return seconds
}
