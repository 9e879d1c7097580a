// The texts that ship inside the binary.

package main

import _ "embed"

//go:embed skill.md
var skillText string

//go:embed agent_prompt.md
var systemPrompt string

//go:embed codemap.schema.json
var schemaText string

//go:embed agent_tools.json
var toolCatalog []byte

//go:embed sandbox_git.bash
var gitWrapper string

//go:embed sandbox_rg.bash
var rgWrapper string
