// The loop, in simulated time.

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

var falseFinish = "finish " + strings.Replace(goodMap, "session.c", "ghost.c", 1)

func TestOverflow(t *testing.T) {
	t.Parallel()
	above := func(limit int) func(string) string {
		return func(request string) string {
			if len(request) > limit {
				return "http 400 maximum context length"
			}
			return ""
		}
	}
	read := func(name string) string { return "bash seq -f '" + name + " %g' 1000" }
	simulated(t, "the oldest output goes first", func(t *testing.T) {
		c := scripted(read("first"), read("second"), read("third"), "finish")
		c.hints, c.refuse = "some hints", above(32_000)
		c.answers(t)
		contains(t, c.last(), "Where is expiry handled?", "some hints", "third 1000", overflowNotice)
		lacks(t, c.last(), "first 1000")
	})
	simulated(t, "a 400 with no body is one, once a request has gone through", func(t *testing.T) {
		c := scripted(read("first"), read("second"), "http 400 ", "finish")
		c.answers(t)
		contains(t, c.last(), overflowNotice)
		c = scripted("http 400 ")
		c.hints = "some hints"
		c.fails(t, exitRemote, "Bad Request")
		equal(t, "requests", len(c.requests), 1)
	})
	simulated(t, "the survey shrinks", func(t *testing.T) {
		c := scripted("finish")
		c.hints, c.instructions, c.refuse = strings.Repeat("lead ", 3000), "house rules", above(12_000)
		c.attachment = "a short log"
		equal(t, "status", c.answers(t).Status, statusAnswered)
		contains(t, c.last(), "lead lead", "house rules", "load_agents_md")
	})
	simulated(t, "a long attachment loses its middle before the survey goes", func(t *testing.T) {
		c := scripted("finish")
		c.hints, c.attachment, c.refuse = "some hints", "first "+strings.Repeat("é", 15_000)+" last", above(30_000)
		equal(t, "status", c.answers(t).Status, statusPartial)
		contains(t, c.stderr.String(), "attachment", "context")
		contains(t, c.last(), "some hints", "first é", "é last", overflowNotice)
		lacks(t, c.last(), "ufffd", "\uFFFD")
	})
	simulated(t, "a long attachment gives way to a result that is yet to be read", func(t *testing.T) {
		c := scripted(read("only"), "finish")
		c.attachment, c.refuse = strings.Repeat("log ", 8000), above(45_000)
		c.answers(t)
		contains(t, c.last(), `only 1\n`, "only 500", "only 1000", overflowNotice)
	})
	simulated(t, "it fails when nothing is left", func(t *testing.T) {
		c := scripted(read("only"), "http 400 maximum context length")
		c.hints, c.instructions = strings.Repeat("lead ", 3000), strings.Repeat("rule\n", 2000)
		c.fails(t, exitRemote, "maximum context length")
		contains(t, c.last(), "Where is expiry handled?")
		for i, request := range c.requests[2:] {
			equal(t, "each request is shorter", len(request) < len(c.requests[i+1]), true)
		}
		equal(t, "little is left", len(c.last()) < len(systemPrompt)+len(toolCatalog)+6*KiB, true)
	})
}

func TestStuckModel(t *testing.T) {
	t.Parallel()
	for step, says := range map[string]string{"say Hm.": "prose", "say ": "empty", "finish {}": "Invalid codemap",
		"http 400 tool_use_failed": "tool_use_failed", "message " + withCalls(callJSON("a", "read", "{}")): "no tool"} {
		simulated(t, says, func(t *testing.T) {
			c := scripted("say Hm.", "bash true", step)
			c.fails(t, exitRemote, "stuck", says)
			equal(t, "requests", len(c.requests), 2+maxIdleTurns)
		})
	}
	simulated(t, "a last valid finish is kept", func(t *testing.T) {
		c := scripted(append(slices.Repeat([]string{"say Hm."}, maxIdleTurns-1), falseFinish)...)
		equal(t, "unverified", len(c.answers(t).Unverified), 1)
	})
}

func TestAnswerInProseIsQuoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted("say I will now look at all of the files that may matter.", "bash ls",
			"say <think>Hm.</think>It answers with a 401.", "say Sorry.")
		c.fails(t, exitRemote, "stuck")
		contains(t, c.stderr.String(), "unchecked:\n  > It answers with a 401.\n")
	})
}

func TestRootsFileIsNotTakenForOneThatWasShown(t *testing.T) {
	t.Parallel()
	for command, goesBack := range map[string]bool{
		"cat -n api/Makefile": true, "grep -vh test api/Makefile": true, "cd api; cat Makefile": true, "grep -rn api --include Makefile .": true,
		"for f in */Makefile; do cat $f; done": true,
		"cat Makefile api/Makefile":            false, "find . -name Makefile": false, "grep -rn : .": false,
	} {
		simulated(t, command, func(t *testing.T) {
			c := scripted("bash "+command, `finish {"summary":"s","nodes":["Makefile:1: Builds."]}`,
				`finish {"summary":"s","nodes":["./Makefile:1: Builds."]}`)
			c.repo = testRepo(t, map[string]string{"Makefile": "all:\n", "api/Makefile": "api:\n"})
			equal(t, "location", c.answers(t).Nodes[0].Location, "Makefile:1")
			equal(t, "it went back", len(c.requests) == 3, goesBack)
		})
	}
}

func TestEmptyRepliesChangeTheRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted("say ", "say ", "finish")
		c.answers(t)
		equal(t, "after the first", c.requests[1], c.requests[0])
		contains(t, c.last(), askForFinish)
	})
}

func TestLongRun(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := scripted()
		for i := range 40 {
			c.steps = append(c.steps, fmt.Sprint("bash ls ;; echo ", i))
		}
		c.steps = append(c.steps, "finish")
		equal(t, "usage", *c.answers(t).Usage, usage{Input: 410, Output: 205})
		equal(t, "connections", c.dials, 1)
		lacks(t, c.results(2)[0], repeatNote)
		contains(t, c.results(3)[0], "session.c", repeatNote)
		lacks(t, c.last(), askToGiveUp)
		messages := func(request string) string { return strings.TrimSuffix(gjson.Get(request, "messages").Raw, "]") }
		for i, request := range c.requests[1:] {
			if !strings.HasPrefix(messages(request), messages(c.requests[i])) {
				t.Fatalf("request %d does not start with the one before", i+2)
			}
		}
	})
}

func TestLimitsOfATurn(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := scripted("bash echo small"+strings.Repeat(" ;; seq 9000", 10)+strings.Repeat(" ;; true", 55),
			"bash seq 99999",
			`http 200 {"choices":[{"message":{"content":"Long"},"finish_reason":"length"}]}`, "finish")
		c.answers(t)
		results := c.results(2)
		equal(t, "results", len(results), 66)
		equal(t, "the small one", results[0], "small\n")
		contains(t, results[1], "truncated")
		lacks(t, results[63], "limit")
		contains(t, results[64], "limit is 64 calls")
		if size := len(strings.Join(results, "")); size > 128*KiB || size < maxTurnOutput*9/10 {
			t.Errorf("the turn's results are %d bytes", size)
		}
		if size := len(c.results(3)[0]); size > maxResult || size < maxResult*9/10 {
			t.Errorf("one result is %d bytes", size)
		}
		contains(t, c.last(), askForLess)
	})
}

func TestDeadline(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		round  string
		toldIn int
	}{"a quarter left": {"10s", 9}, "two rounds left": {"30s", 3}} {
		simulated(t, name, func(t *testing.T) {
			run := scripted("after " + c.round + " bash true")
			run.timeout = 100 * time.Second
			run.refuse = func(request string) string {
				if strings.Contains(request, askToClose) {
					return "finish"
				}
				return ""
			}
			equal(t, "status", run.answers(t).Status, statusPartial)
			equal(t, "requests", len(run.requests), c.toldIn)
			contains(t, run.stderr.String(), "partial: the --timeout was near")
		})
	}
	simulated(t, "no command runs after the notice", func(t *testing.T) {
		c := scripted("after 80s bash true", "bash echo ran-$((1+1))")
		c.timeout = 100 * time.Second
		c.fails(t, exitTimeout, "did not finish")
		contains(t, c.results(3)[0], "no time left")
		lacks(t, c.last(), "ran-2")
	})
}

// Whatever the endpoint does, each request is one that a strict endpoint takes, and the run
// ends in a valid codemap or an error with a cause and a cure.
func TestRandomConversations(t *testing.T) {
	t.Parallel()
	steps := []string{
		"bash seq 300 ;; false", "say Hm.", "say ", "drop", "hang", "after 40s say Hm.", "http 200 ", "http 200 {}",
		"http 503 busy", "http 429 Retry-After:9 slow", "http 400 tool_use_failed", "http 400 maximum context length",
		"http 400 parallel_tool_calls", "http 400 reasoning_effort none", "http 500 Jinja Exception",
		"finish {}", "finish " + strings.Replace(goodMap, "8-15", "90-95", 1),
	}
	for _, c := range oddMessages {
		if len(c.message) < KiB {
			steps = append(steps, "message "+c.message)
		}
	}
	answered, failed := 0, 0
	for seed := range uint64(60) {
		simulated(t, fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			c := &conversation{hints: "some hints", instructions: []string{"", "rules"}[rng.IntN(2)]}
			c.timeout = time.Duration(rng.IntN(2)) * 90 * time.Second
			for range rng.IntN(25) {
				c.steps = append(c.steps, steps[rng.IntN(len(steps))])
			}
			c.steps = append(c.steps, "finish")
			m, err := c.run(t)
			if err == nil {
				answered++
				saved, err := parseSaved([]byte(m.encode()), func(key string) { t.Error(key) })
				must(t, err)
				equal(t, "false nodes", len(newChecker(c.repo, quietConsole()).verify(t.Context(), saved.Nodes)), 0)
			} else {
				failed++
				contains(t, err.Error(), "\n  ")
			}
		})
	}
	if answered < 10 || failed < 10 {
		t.Errorf("the seeds do not reach both endings: %d answered, %d failed", answered, failed)
	}
}

func TestQueuedCommandsDoNotStartLate(t *testing.T) {
	t.Parallel()
	c := scripted("bash sleep 60"+strings.Repeat(" ;; sleep 60", maxParallel-1)+" ;; touch started", "finish")
	c.timeout = 3 * time.Second
	c.answers(t)
	contains(t, c.results(2)[0], "time ran out")
	contains(t, c.results(2)[maxParallel], "no time left")
	equal(t, "it started", exists(c.repo.root+"/started"), false)
}

func offered(request string) string { return gjson.Get(request, "tools.#.function.name").Raw }

func TestTurnsThatBringNothingNew(t *testing.T) {
	t.Parallel()
	const both, onlyFinish = `["bash","finish"]`, `["finish"]`
	simulated(t, "are told to finish, then offered nothing else, then stopped", func(t *testing.T) {
		c := scripted("bash echo a; echo b")
		for i := range 99 { // neither another spelling, another order nor prose in between is news
			c.steps = append(c.steps, fmt.Sprint("bash echo b; echo a #", i), "say Hm.")
		}
		c.fails(t, exitRemote, "stuck", "nothing new")
		equal(t, "requests", len(c.requests), 1+maxStaleTurns)
		lacks(t, c.requests[fewStaleTurns], askToGiveUp)
		contains(t, c.requests[fewStaleTurns+1], askToGiveUp)
		equal(t, "tools", offered(c.requests[fewStaleTurns+1])+offered(c.requests[fewStaleTurns+2]), both+onlyFinish)
	})
	simulated(t, "are forgotten once one does", func(t *testing.T) {
		repeats := slices.Repeat([]string{"bash ls"}, maxStaleTurns-1)
		c := scripted(slices.Concat(repeats, []string{"bash echo news"}, repeats, []string{"finish"})...)
		equal(t, "status", c.answers(t).Status, statusAnswered)
		equal(t, "tools", offered(c.requests[maxStaleTurns]), both)
	})
}

func TestFinishThatWentBackIsKept(t *testing.T) {
	t.Parallel()
	const faulty = `finish {"summary":"s",` +
		`"nodes":["session.c:8-15 validate_session: Rejects.","ghost.c:1: Logs.","nowhere"],` +
		`"edges":["1 calls 2","1 calls 9"]}`
	for ending, cause := range map[string]string{"hang": "--timeout of 1m", "http 402 Pay.": "Pay.", "say Hm.": "stuck"} {
		simulated(t, ending, func(t *testing.T) {
			c := scripted(faulty, "finish {}", ending)
			c.timeout = time.Minute
			m := c.answers(t)
			equal(t, "status", m.Status, statusPartial)
			equal(t, "true nodes", len(m.Nodes), 1)
			equal(t, "edges", len(m.Edges), 0)
			equal(t, "unverified nodes", len(m.Unverified), 2)
			equal(t, "all that was paid for", m.Usage.Input >= 20, true)
			contains(t, c.stderr.String(), cause, "the codemap is partial")
		})
	}
	simulated(t, "but not with no true node", func(t *testing.T) {
		scripted(falseFinish, "http 402 Pay.").fails(t, exitRemote, "Pay.")
	})
}

func TestCacheKeyFollowsWhatIsShared(t *testing.T) {
	var keys []string
	for _, instructions := range []string{"rules", "rules", "other rules"} {
		synctest.Test(t, func(t *testing.T) {
			c := scripted("finish")
			c.url, c.instructions = "http://api.openai.com", instructions // the connection is in memory
			c.answers(t)
			keys = append(keys, gjson.Get(c.last(), "prompt_cache_key").Str)
		})
	}
	equal(t, fmt.Sprint(keys), keys[0] == keys[1] && keys[1] != keys[2], true)
}

func TestTimeoutNamesTheLastFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted("http 503 down for repairs")
		c.timeout = time.Minute
		_, err := c.run(t)
		equal(t, "exit", exitCode(err), exitTimeout)
		contains(t, err.Error(), "--timeout of 1m", "down for repairs")
		lacks(t, err.Error(), "narrower")
	})
}

func TestRepliesThatFailedAreCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const thought = `http 200 {"choices":[{"message":{"reasoning":"Hm."},"finish_reason":"error"}],` +
			`"usage":{"completion_tokens":900}}`
		equal(t, "output", scripted(thought, "finish").answers(t).Usage.Output, 905)
	})
}

func TestNamesakesAreSettledByWhatWasShown(t *testing.T) {
	t.Parallel()
	const view = "def refund():\n    pass\n"
	for command, want := range map[string]string{
		"cat ./shop/views.py": "shop/views.py:1-2", "grep -rn refund old": "old/shop/views.py:1-2",
		"cd old/shop && cat -n views.py": "old/shop/views.py:1-2", "head old/*/views.py": "old/shop/views.py:1-2",
		"grep -rl refund old": "", "ls shop/views.py": "",
		"echo shop/views.pyc workshop/views.py": "", "cat shop/views.py old/shop/views.py": "",
	} {
		simulated(t, command, func(t *testing.T) {
			c := scripted("bash "+command, `finish {"summary":"s","nodes":["views.py:1-2 refund: Refunds."]}`)
			c.repo = testRepo(t, map[string]string{"shop/views.py": view, "old/shop/views.py": view})
			if m := c.answers(t); want != "" {
				equal(t, "location", m.Nodes[0].Location, want)
			} else {
				equal(t, "nodes", len(m.Nodes), 0)
				contains(t, c.results(3)[0], `node 1, "views.py:1-2 refund"`, " shop/views.py", "old/shop/views.py")
			}
		})
	}
}

func TestCallsThatDoNotRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted("message "+withCalls(
			callJSON("a", toolBash, `{"command":"echo \u0000"}`),
			callJSON("b", toolBash, `{"command":"echo \ud800"}`),
			callJSON("c", toolBash, `{"command":"echo `+strings.Repeat("x", maxCommand)+`"}`),
			callJSON("d", toolBash, `{"command":["echo"]}`),
			callJSON("e", toolFinish, goodMap),
			callJSON("f", toolBash, `{"command":"echo ran"}`),
		), "finish")
		c.answers(t)
		for i, want := range []string{"NUL", "broken character", "100 KiB", "one string", "finish alone", "ran\n"} {
			contains(t, c.results(2)[i], want)
		}
	})
}

func TestGrepsFlagForRgIsPointedOut(t *testing.T) {
	for command, want := range map[string]bool{
		"rg -rn name src": true, "cd src && rg -i 'a|b' -nr .": true, "ls | xargs rg -r name": true,
		"grep -rn name .": false, "rg -n name | sort -r": false, "rg -trust name": false, "rg 'rm -rf' .": false,
		"rg --regexp name; ls -r": false,
	} {
		equal(t, command, rgReplace.MatchString(command), want)
	}
	synctest.Test(t, func(t *testing.T) {
		c := scripted("bash rg -rn expired .", "finish")
		c.answers(t)
		contains(t, c.results(2)[0], replaceNote)
	})
}

func TestCodeNames(t *testing.T) {
	t.Parallel()
	for prose, want := range map[string]string{
		"It lasts 15 minutes (SESSION_TTL in session_manager.go:40).": "SESSION_TTL session_manager session_manager.go",
		"`Reaper.sweep(all)` calls isStale, reap() and JWTValidator.": "JWTValidator Reaper isStale reap",
		"See ./lib/a.py/b.py, `jobs/` and ../client/api.ts":           "../client/api.ts ./lib/a.py jobs/",
		"Since abc1234, it waits 1000000 ns for a defaced page.":      "abc1234",
		"`purge(old)` 调用check_expiry后返回":                              "check_expiry purge",

		`Rename old_name to "new_name"; it throws a “ReferenceError” unless "LC_ALL=C" is set.`: "old_name",

		"An iPhone or macOS app (e.g. over TCP/IP and/or WebSockets) uses OAuth, Node.js, GitHub and PostgreSQL.": "",
		"GET /stories/1.json sends 2 MiB of URLs, or `null`, to example.com in v1.2, by reply.toml(x).":           "",
	} {
		equal(t, prose, strings.Join(slices.Sorted(maps.Values(codeNames(prose))), " "), want)
	}
}

func finishSaying(summary, more string) string {
	return fmt.Sprintf(`finish {"summary":%q,"nodes":["session.c:8-15: Rejects."]%s}`, summary, more)
}

func TestProseNamesOnlyWhatExists(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		question, attachment, command, summary string
		holds                                  bool
	}{
		"in another file, as a plural": {summary: "It builds LedgerEntries.", holds: true},
		"a file's name":                {summary: "See shop/ledger.py.", holds: true},
		"in the attachment":            {attachment: "ERROR max_age", summary: "max_age is 0.", holds: true},
		"pasted with the question": {
			question: "Why?\n  File \"a.py\", line 3, in max_age\n", summary: "max_age fails.", holds: true,
		},
		"found in a dependency": {command: "grep -rn pool_size node_modules", summary: "pool_size is 4.", holds: true},
		"found in a line like an error": {
			command: "sed 's/const //; s/ =/:/' node_modules/db/index.js", summary: "pool_size is 4.", holds: true,
		},

		"in a dependency that was not read": {summary: "pool_size is 4."},
		"in a hidden file":                  {summary: "admin_pin is set."},
		"in another folder":                 {summary: "See lib/ledger.py."},
		"the question's guess":              {question: "Is it max_age?", summary: "max_age is 0."},
		"searched for in vain":              {command: "grep -r max_age . || echo no max_age", summary: "max_age is 0."},
		"repeated by an error":              {command: "cat reaper.c | head", summary: "See reaper.c."},
	} {
		simulated(t, name, func(t *testing.T) {
			c := scripted("bash "+cmp.Or(row.command, "true"), finishSaying(row.summary, ""))
			c.question, c.attachment = row.question, row.attachment
			c.repo = testRepo(t, map[string]string{
				"session.c": sessionC, "shop/ledger.py": "class LedgerEntry: pass\n", ".env": "admin_pin=1\n",
				".gitignore": "node_modules\n", "node_modules/db/index.js": "const pool_size = 4\n",
			})
			equal(t, "it is answered", c.answers(t).Status == statusAnswered, row.holds)
			equal(t, "it went back", len(c.requests) > 2, !row.holds)
			equal(t, "the user is warned", strings.Contains(c.stderr.String(), "names"), !row.holds)
		})
	}
	simulated(t, "it goes back with the other faults, and can be mended", func(t *testing.T) {
		c := scripted(`finish {"summary":"s","nodes":["session.c:8: Reads max_age.","ghost.c:1: Logs."]}`, "finish")
		equal(t, "status", c.answers(t).Status, statusAnswered)
		contains(t, c.results(2)[0], "max_age", "ghost.c")
		equal(t, "stderr", c.stderr.String(), "")
	})
	simulated(t, "it is named if the run then fails", func(t *testing.T) {
		c := scripted(finishSaying("max_age is 0.", ""), "http 402 Pay.")
		equal(t, "status", c.answers(t).Status, statusPartial)
		contains(t, c.stderr.String(), "max_age")
	})
	simulated(t, "not_found may name what is absent", func(t *testing.T) {
		c := scripted(finishSaying("There is no max_age.", `,"status":"not_found"`))
		equal(t, "status", c.answers(t).Status, "not_found")
		equal(t, "requests", len(c.requests), 1)
	})
}

// In real time, which is the file system's.
func TestFileThatChangedGoesBackOnce(t *testing.T) {
	t.Parallel()
	for edits, want := range []string{statusAnswered, statusAnswered, statusPartial} {
		c := scripted("finish")
		c.refuse = func(string) string {
			if len(c.requests) <= edits {
				time.Sleep(20 * time.Millisecond) // a file's times are coarse
				writeFiles(t, c.repo.root, map[string]string{"session.c": sessionC + "\n"})
			}
			return ""
		}
		equal(t, "status", c.answers(t).Status, want)
		equal(t, "times that it went back", len(c.requests)-1, min(edits, 1))
		equal(t, "sent back", strings.Contains(c.last(), "session.c changed"), edits > 0)
		equal(t, "warned", strings.Contains(c.stderr.String(), "session.c changed"), edits > 1)
	}
}

func TestNamesakeInAnAddedFolderIsSettledByItsAbsolutePath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const view = "def refund():\n    pass\n"
		both := testRepo(t, map[string]string{"server/shop/views.py": view, "client/shop/views.py": view}).root
		c := scripted("bash grep -rn refund "+both+"/client", `finish {"summary":"s","nodes":["views.py:1-2: Refunds."]}`)
		c.repo = repoAt(t, both+"/server")
		must(t, c.repo.addFolder(both+"/client"))
		equal(t, "location", c.answers(t).Nodes[0].Location, "../client/shop/views.py:1-2")
	})
}
