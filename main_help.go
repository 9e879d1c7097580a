// What --help prints.

package main

const helpText = `lmg answers one question about a repository, and checks every citation against the files.

usage: lmg --render text 'QUESTION'    ask a model, and show the answer with its code
       lmg 'QUESTION' [-]              the same as a JSON codemap; - attaches stdin to the question
       lmg -                           read the question from stdin
       lmg --leads 'QUESTION' [-]      rank the code for a question, with no model
       lmg --check [FILE]              hold a saved codemap against the files
       lmg --render FORM [FILE]        show a saved codemap
       lmg --skill                     print instructions for coding agents
       lmg --help | --version

  --render FORM       print the result as text, markdown or mermaid
  -C DIR              the repository's root (default: the working directory)
  -m MODEL            the model
  -e URL              an OpenAI-compatible endpoint
  --excerpts          add the cited lines to each node; use it for a map that you save
  --timeout DURATION  bound the run (90s, 5m), and ask for a partial answer near the end
  --trace FILE        write the conversation to FILE as JSON Lines
  --verbose           print commands and token usage to stderr
  --yolo              run the model's commands with no sandbox

Flags override LMG_ENDPOINT, LMG_API_KEY, LMG_MODEL, LMG_EXTRA_JSON, LMG_HEADERS_JSON
and LMG_SURVEY, which override "endpoint", "api_key", "model", "extra", "headers"
and "survey" in ~/.lmg.json.

Exit status: 0 done; 1 usage, config, sandbox or a stale codemap; 2 the endpoint
or the model failed; 124 out of time; 128+N signal N.

example: git diff | lmg --render text 'What else must change?' -
`
