// The little that lmg knows about particular hosts: their key variables, and how they are asked to cache.

package main

import (
	"net/url"
	"strings"
)

type provider struct {
	host          string // with a leading dot, any host under it
	keyVariable   string
	keyHeader     string // wanted beside Authorization
	sessionHeader string // keeps a run on the server that holds its cache
	sessionField  string // the same, in the body
	body          fields
}

var providers = []provider{
	{host: "api.openai.com", keyVariable: "OPENAI_API_KEY", sessionField: "prompt_cache_key"},
	{host: ".openai.azure.com", keyVariable: "AZURE_OPENAI_API_KEY", keyHeader: "api-key"},
	{host: "api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY"},
	{host: "generativelanguage.googleapis.com", keyVariable: "GEMINI_API_KEY"},
	{host: "openrouter.ai", keyVariable: "OPENROUTER_API_KEY", sessionHeader: "x-session-id", body: fields{
		"cache_control": []byte(`{"type":"ephemeral"}`),
		"max_tokens":    []byte("16384"), // or it reserves credit for the model's largest reply
	}},
	{host: "api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY"},
	{host: "api.mistral.ai", keyVariable: "MISTRAL_API_KEY", sessionField: "prompt_cache_key"},
	{host: "api.groq.com", keyVariable: "GROQ_API_KEY"},
	{host: "api.cerebras.ai", keyVariable: "CEREBRAS_API_KEY"},
	{host: "api.x.ai", keyVariable: "XAI_API_KEY", sessionHeader: "x-grok-conv-id"},
	{host: "api.moonshot.ai", keyVariable: "MOONSHOT_API_KEY"},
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
