// What errors mean.

package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// readResponse reads a response to a request that offered bash and finish.
func readResponse(status int, header http.Header, body string) (*reply, *failure) {
	const sent = `{"tools":[{"function":{"name":"bash"}},{"function":{"name":"finish"}}]}`
	e := &exchange{sent: []byte(sent), status: status, header: header, body: []byte(body)}
	return e.read(new(redactor))
}

func failureOf(status int, header http.Header, body string) *failure {
	_, f := readResponse(status, header, body)
	return f
}

func openAIError(message string) string {
	return fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error"}}`, encodeJSON(message))
}

var failureKinds = map[string]failureKind{
	"refused": failureRefused, "template": failureTemplate, "transient": failureTransient,
	"bad tool call": failureBadToolCall, "overflow": failureOverflow, "no route": failureNoRoute,
	"needs stream": failureNeedsStream, "output limit": failureOutputLimit, "unaffordable": failureUnaffordable,
	"final": failureFinal,
}

func TestWhatErrorsMean(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/errors.txtar")
	must(t, err)
	equal(t, "sections", len(archive.Files), len(failureKinds))
	form := regexp.MustCompile(`^(\d{3})[^:]*:(.*?)(?: => (.+))?\n$`)
	for _, section := range archive.Files {
		kind, known := failureKinds[section.Name]
		equal(t, section.Name+" is a kind", known, true)
		for line := range strings.Lines(string(section.Data)) {
			parts := form.FindStringSubmatch(line)
			status, _ := strconv.Atoi(parts[1])
			body := strings.TrimSpace(parts[2])
			if body != "" && !strings.ContainsAny(body[:1], "{[<") {
				body = openAIError(body)
			}
			failsAs(t, status, body, kind, parts[3])
		}
	}
	failsAs(t, 200, "\n\n\n", failureTransient, "HTTP 200 with an empty")
	failsAs(t, 204, "", failureTransient, "HTTP 204 with an empty")
	failsAs(t, 524, "<html>\n timeout </html>", failureTransient, "<html> timeout </html>")
	failsAs(t, 200, strings.Repeat("[", 1_000_000), failureNoRoute, "nested too deeply")
}

func failsAs(t *testing.T, status int, body string, kind failureKind, says string) {
	t.Helper()
	f := failureOf(status, nil, body)
	if f == nil || f.kind != kind || !strings.Contains(f.Error(), says) {
		t.Errorf("%d %s: got %#v, want kind %d and %q", status, clip(body, 300), f, kind, says)
	}
}

func TestEchoedRequestIsNotTheError(t *testing.T) {
	const question = "# Question\nWhere are the context window and requestsPerDay computed, " +
		"and who asks to retry after 20 s?"
	sent := `{"max_tokens":9,"messages":[{"role":"user","content":` + string(encodeJSON(question)) + `}],"tools":[]}`
	read := func(body string) *failure {
		_, f := (&exchange{sent: []byte(sent), status: 422, body: []byte(body)}).read(new(redactor))
		return f
	}
	for _, body := range []string{
		`{"detail":[{"loc":["body","seed"],"msg":"Extra inputs are not permitted","input":` + sent + `}]}`,
		`{"error":{"message":"bad seed","prompt":"the context window"}}`,
		`{"complaint":"bad seed","request":` + sent + `}`,
		openAIError("In " + sent + " there is a bad seed"),
		openAIError("bad seed: " + strings.ReplaceAll(sent, `"`, `'`)),
		openAIError("bad seed near " + question),
		"bad seed\n" + sent,
	} {
		f := read(body)
		equal(t, body, f.meaning, meaning{failureRefused, cureRequest})
		equal(t, "delay", f.retryAfter, 0)
		equal(t, "names the seed", f.mentions("seed"), true)
		equal(t, "names max_tokens", f.mentions("max_tokens"), false)
	}
	equal(t, "a real one", read(openAIError("Your input exceeds the context window")).kind, failureOverflow)
}

func TestRepliesThatAreNoFailure(t *testing.T) {
	for _, body := range []string{
		"\n\n" + `{"error":null,"choices":[{"message":{"content":"maximum context length, insufficient_quota"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{}]},"finish_reason":"content_filter"}]}`,
		`{"choices":[]}`, `{}`,
	} {
		if f := failureOf(200, nil, body); f != nil {
			t.Errorf("%s: %v", body, f)
		}
	}
}

func TestHeadersDecideRetries(t *testing.T) {
	equal(t, "told not to", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "x").kind, failureRefused)
	equal(t, "in spite of a phrase", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "rate limit").kind,
		failureRefused)
	equal(t, "told to", failureOf(400, http.Header{"X-Should-Retry": {"true"}}, "x").kind, failureTransient)
	for _, c := range []struct {
		header, value, body string
		want                time.Duration
	}{
		{"Retry-After", "2.5", "", 2500 * time.Millisecond},
		{"Retry-After-Ms", "1500", "", 1500 * time.Millisecond},
		{"Retry-After", "-1", "", 0}, {"Retry-After", "NaN", "", 0}, {"Retry-After", "Inf", "", 0},
		{"", "", `{"details":[{"retryDelay": "3.5s"}]}`, 3500 * time.Millisecond},
		{"", "", "Please retry after 86400 seconds", 24 * time.Hour},
	} {
		equal(t, c.value+c.body, failureOf(429, http.Header{c.header: {c.value}}, c.body).retryAfter, c.want)
	}
	date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	equal(t, date, failureOf(429, http.Header{"Retry-After": {date}}, "").retryAfter.Round(time.Hour), time.Hour)
	contains(t, failureOf(429, nil, "retry after 86400 seconds").retrying(maxRetryDelay), "it asked for 24h")
	contains(t, failureOf(504, nil, "").retrying(maxRetryDelay), "a proxy may be cutting")
}

func TestRedirectNamesItsTarget(t *testing.T) {
	header := http.Header{"Location": {"https://h/v1"}}
	contains(t, failureOf(301, header, "<html>Moved</html>").cause, "HTTP 301: a redirect to https://h/v1")
	contains(t, failureOf(401, header, "no key").cause, "HTTP 401: no key")
}

func TestNetworkFailures(t *testing.T) {
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "")
	lookup := errors.New("dial tcp: lookup a.invalid: no such host")
	equal(t, "forbidden", networkFailure(syscall.EPERM).cure, cureBlocked)
	contains(t, cureBlockedOn("linux"), "run lmg outside it", "network_access")
	lacks(t, cureBlockedOn("darwin"), "network_access")
	equal(t, "refused", networkFailure(syscall.ECONNREFUSED).kind, failureTransient)
	contains(t, networkFailure(syscall.ECONNREFUSED).retrying(time.Second), "is the server running?")
	contains(t, networkFailure(lookup).retrying(time.Second), "is the name right")
	proxyDown := &net.OpError{Op: "proxyconnect", Net: "tcp", Err: syscall.ECONNREFUSED}
	equal(t, "a stopped proxy", networkFailure(proxyDown).meaning, meaning{failureTransient, cureProxySetting})
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
	equal(t, "under Codex", networkFailure(lookup).cure, cureBlocked)
}
