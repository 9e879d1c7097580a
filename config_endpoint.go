// The endpoint's URL, and the little that lmg knows about particular hosts.

package main

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// completionsURL accepts the full URL, a base URL or one with no path. With an error the URL is empty, never nil.
func completionsURL(endpoint string) (*url.URL, error) {
	if endpoint == "" {
		return new(url.URL), errors.New(noEndpointHelp)
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return new(url.URL), errors.New("the endpoint is not an http:// or https:// URL\n" +
			"  set LMG_ENDPOINT or -e to one such as http://127.0.0.1:8080/v1")
	}
	path := cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), "/v1")
	u.RawPath = strings.TrimSuffix(path, "/chat/completions") + "/chat/completions"
	u.Path, err = url.PathUnescape(u.RawPath)
	return u, err
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func hostAndPort(endpoint string) string {
	u, _ := completionsURL(endpoint)
	return strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), defaultPorts[u.Scheme])
}

// usualPath matches the paths that leave no doubt: none, /v1 and its like, and /chat/completions.
var usualPath = regexp.MustCompile(`(^|/v\d\w*|/chat/completions)/*$`)

// wholeURL returns the endpoint if it may be a gateway's own route, such as …/invocations, or else nil.
func (c *config) wholeURL() *url.URL {
	u, err := url.Parse(c.endpoint)
	if err != nil || usualPath.MatchString(u.Path) {
		return nil
	}
	return u
}

// where is the endpoint without the parts that may hold a credential.
func (c *config) where() string { return c.url.Scheme + "://" + c.url.Host + c.url.Path }

type provider struct {
	host          string // with a leading dot, any host under it
	keyVariable   string
	keyHeader     string // wanted beside Authorization
	sessionHeader string // keeps a run on the server that holds its cache
	sessionField  string // the same, in the body
	body          string // more fields, as a JSON object
}

var providers = []provider{
	{host: "api.openai.com", keyVariable: "OPENAI_API_KEY", sessionField: "prompt_cache_key"},
	{host: ".openai.azure.com", keyVariable: "AZURE_OPENAI_API_KEY", keyHeader: "api-key"},
	{host: "api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY"},
	{host: "generativelanguage.googleapis.com", keyVariable: "GEMINI_API_KEY"},
	{host: "api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY"},
	{host: "api.mistral.ai", keyVariable: "MISTRAL_API_KEY", sessionField: "prompt_cache_key"},
	{host: "api.groq.com", keyVariable: "GROQ_API_KEY"},
	{host: "api.x.ai", keyVariable: "XAI_API_KEY", sessionHeader: "x-grok-conv-id"},
	{host: "api.moonshot.ai", keyVariable: "MOONSHOT_API_KEY"},

	// With no cap, Cerebras counts 16,384 tokens a request against a minute's allowance of as few as 30,000.
	// Half of that lets two rounds through, and leaves room to think.
	{host: "api.cerebras.ai", keyVariable: "CEREBRAS_API_KEY", body: `{"max_tokens": 8192}`},

	// With no cap, OpenRouter reserves credit for the model's largest reply.
	{host: "openrouter.ai", keyVariable: "OPENROUTER_API_KEY", sessionHeader: "x-session-id",
		body: `{"cache_control": {"type": "ephemeral"}, "max_tokens": 16384}`},
}

// providerAt returns the zero provider for a host that is not well known.
func providerAt(u *url.URL) provider {
	host := strings.ToLower(u.Hostname())
	for _, p := range providers {
		if host == p.host || p.host[0] == '.' && strings.HasSuffix(host, p.host) {
			return p
		}
	}
	return provider{}
}
