// What the reader hides and the listing leaves out.

package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestSecretNames(t *testing.T) {
	for _, name := range strings.Fields(".env a/.ENV.local prod.env .env-old .envrc .ssh/config a/.aws/credentials id_ed25519 id_rsa_work id_rsa.bak deploy_key _netrc .env~ tls.key a.pem .netrc .npmrc .lmg.json") {
		equal(t, name, isSecretName(name), true)
	}
	for _, name := range strings.Fields(".env.example .env.local.sample example.env env.go environment .env/bin/activate id_rsa.pub id_rsa.go id_map key.go ssh/config") {
		equal(t, name, isSecretName(name), false)
	}
}

const ignoreRules = "# c\n*.o\n!keep.o\n/top\nbuild/\ndoc/*.txt\n**/gen/x\na/**/z\nall/**\n!all/kept\n\\#hash\nspace\\ \ntrail  \n[!a-c]?.tmp\n[[:digit:]].n\nv[_-]x\n[bad\n"

func TestIgnoresWhatGitIgnores(t *testing.T) {
	need(t, "git")
	files := map[string]string{".gitignore": ignoreRules, "sub/.gitignore": "\uFEFF!b.o\r\n/local\r\n", "space ": ""}
	for name := range strings.FieldsSeq("a.o keep.o sub/a.o sub/b.o top sub/top build/x sub/build doc/a.txt doc/d/a.txt sub/doc/a.txt gen/x p/q/gen/x a/z a/b/c/z a/zz " +
		"all/x all/kept #hash space trail d1.tmp a1.tmp 1.n x.n v-x vax [bad local sub/local sub/d/local excluded") {
		files[name] = ""
	}
	r := testRepo(t, files)
	git := func(args ...string) []byte {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = r.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(t, err)
		return out
	}
	git("init")
	writeFiles(t, r.root, map[string]string{".git/info/exclude": "excluded\n"})
	found, _ := r.walk(t.Context(), true, isSource)
	var got []string
	for _, f := range found {
		got = append(got, f.path+"\x00")
	}
	slices.Sort(got)
	equal(t, "files", strings.Join(got, ""), string(git("ls-files", "-z", "--others", "--exclude-standard")))
}

// FuzzIgnore holds the matcher to a plain one that tries every way to divide a path.
func FuzzIgnore(f *testing.F) {
	f.Add(ignoreRules, "a/b/c/z")
	f.Add("**/a/**/a/**/b", "a/a/a/a/b")
	var plain func(globs, names []string) bool
	plain = func(globs, names []string) bool {
		if len(globs) > 0 && globs[0] == "**" && len(names) > 0 {
			return plain(globs[1:], names) || plain(globs, names[1:])
		}
		return len(globs)+len(names) == 0 || len(globs) > 0 && len(names) > 0 && matchName(globs[0], names[0]) && plain(globs[1:], names[1:])
	}
	f.Fuzz(func(t *testing.T, rules, file string) {
		names := strings.FieldsFunc(file, func(r rune) bool { return r == '/' })
		for _, r := range parseIgnore(rules) {
			if len(names) > 0 && len(names) < 8 && len(r.globs) < 12 {
				if got := r.matches(names); r.anchored {
					equal(t, fmt.Sprint(r.globs, names), got, plain(r.globs, names))
				}
			}
		}
	})
}
