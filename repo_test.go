// What is searched, what is readable and what is hidden, with git and rg as oracles.

package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSecretNames(t *testing.T) {
	const secret = `.env|a/.ENV.local|prod.env|.env-old|.envrc|.ssh/config|a/.aws/credentials|id_ed25519|id_rsa_work|
		deploy_key|_netrc|tls.key|example.com.key|a.pem|.netrc|.npmrc|.lmg.json|.dev.vars|.dev.vars.staging|
		terraform.tfstate|terraform.tfstate.backup|prod.auto.tfvars|.kube/config|a/.docker/config.json|.vault-token|
		client_secret_1.json|.bash_history|.zhistory|a/fish_history|.streamlit/secrets.toml|
		id_rsa.bak|.env~|.env copy|prod.env.bak|server.key.bak|#.env#|.prod.env.swp|.id_rsa.swo|.npmrc.orig|.netrc.~2~|
		credentials (1).json|.dev copy 2.vars|.pgpass - Copy|Copy of id_rsa|tls.key.2024-01-02|a.pem.old.bak`
	const plain = `.env.example|.env.local.sample|example.env|.env.example.bak|.dev.vars.example|example.tfvars|env.go|
		environment|.env/bin/activate|app.env.py|id_rsa.pub|id_rsa.go|id_map|key.go|ssh/config|main.go.bak|secrets.py|history.go|
		chart/templates/secrets.yaml|notes copy.txt|docker/config.json|main.tf|~|#|.bak`
	equal(t, "a copy of many copies", isSecretName(strings.Repeat(".", 60)+"a"+strings.Repeat(".swp", 45)), false)
	for names, want := range map[string]bool{secret: true, plain: false} {
		for name := range strings.SplitSeq(names, "|") {
			equal(t, name, isSecretName(strings.TrimSpace(name)), want)
		}
	}
}

// newHome gives the test a home folder with some files in it, and none of this machine's git settings.
func newHome(t *testing.T, files map[string]string) string {
	home := realPath(t.TempDir())
	writeFiles(t, home, files)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	return home
}

func listedPaths(t *testing.T, dir string) []string {
	return slices.Sorted(slices.Values(repoAt(t, dir).scan(t.Context(), forSurvey).tree.files))
}

// toolPaths returns the sorted names that a program prints, each with a NUL after it.
func toolPaths(t *testing.T, dir, command string) []string {
	argv := strings.Fields(command)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil && (argv[0] != "rg" || cmd.ProcessState.ExitCode() != 1) { // which is for no file
		t.Fatal(command, err)
	}
	return slices.Sorted(strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }))
}

const gitsFiles = "git ls-files -z --others --exclude-standard"

func TestIgnoresWhatGitIgnores(t *testing.T) {
	need(t, "git")
	files := map[string]string{".gitignore": ignoreRules, "sub/.gitignore": "\uFEFF!b.o\r\n/local\r\n", "space ": ""}
	for name := range strings.FieldsSeq(`a.o keep.o sub/a.o sub/b.o top sub/top build/x sub/build doc/a.txt doc/d/a.txt
		sub/doc/a.txt gen/x p/q/gen/x a/z a/b/c/z a/zz all/x all/kept #hash space trail d1.tmp a1.tmp 1.n x.n v-x vax
		[bad local sub/local sub/d/local excluded ].b x.b y.b ].c y.c -.d y.d -.e 9.e c.e [id].f i.f {g,h} g`) {
		files[name] = ""
	}
	root := newHome(t, files)
	toolPaths(t, root, "git init -q")
	writeFiles(t, root, map[string]string{".git/info/exclude": "excluded\n"})
	equal(t, "files", fmt.Sprint(listedPaths(t, root)), fmt.Sprint(toolPaths(t, root, gitsFiles)))
}

// randomCheckout returns the files of a home folder with a repository in it, and that repository's folders.
func randomCheckout(rng *rand.Rand, ignoreNames ...string) (files map[string]string, folders []string) {
	pick := func(words string) string { return strings.Fields(words)[rng.IntN(len(strings.Fields(words)))] }
	const dirs, names = "app web lib out", "main.c util.o data.log notes .cache"
	rules := func(forms string) (text string) {
		for range 1 + rng.IntN(3) {
			text += strings.NewReplacer("D", pick(dirs), "E", pick(dirs), "N", pick(names)).Replace(pick(forms)) + "\n"
		}
		return text
	}
	const anywhere = "N D/ *.o *.l?g ma[h-j]n.* !N !*.o !D/"
	const anchored = anywhere + " /N /D D/N D/E/ D/*.c **/D/N D/**/N !/N !D/N"
	files = map[string]string{".config/git/ignore": rules(anywhere), "repo/.git/info/exclude": rules(anchored),
		"repo/.git/HEAD": "ref: refs/heads/main\n", "repo/.git/objects/x": "", "repo/.git/refs/.x": ""}
	folders = []string{"repo"}
	for range 10 {
		folders = append(folders, folders[rng.IntN(len(folders))]+"/"+pick(dirs))
	}
	for _, dir := range folders {
		for range 4 {
			files[dir+"/"+pick(names)] = ""
		}
		if rng.IntN(2) == 0 {
			files[dir+"/"+ignoreNames[rng.IntN(len(ignoreNames))]] = rules(anchored)
		}
	}
	return files, folders
}

// rg is run at the top and asked what it found under each folder, because in a subfolder
// some versions misplace the anchored patterns from above.
func TestListingIsWhatRgAndGitShow(t *testing.T) {
	need(t, "git", "rg")
	compared := 0
	for seed := range uint64(30) {
		ignoreNames := [][]string{{".gitignore"}, {".gitignore", ".ignore", ".rgignore"}}[seed%2]
		files, folders := randomCheckout(rand.New(rand.NewPCG(seed, 11)), ignoreNames...)
		home := newHome(t, files)
		shown := toolPaths(t, home+"/repo", "rg --files --hidden -0 -g !.git")
		for _, dir := range []string{folders[0], folders[1], folders[5]} {
			var want []string
			for _, file := range shown {
				if inside, ok := strings.CutPrefix("repo/"+file, dir+"/"); ok {
					want = append(want, inside)
				}
			}
			if want == nil { // the folder itself may be ignored
				continue
			}
			compared++
			what, got := fmt.Sprint("seed ", seed, " in ", dir), listedPaths(t, home+"/"+dir)
			if seed%2 == 0 {
				equal(t, what+", against git", fmt.Sprint(got), fmt.Sprint(toolPaths(t, home+"/"+dir, gitsFiles)))
			}
			equal(t, what+", against rg", fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	equal(t, fmt.Sprint(compared, " folders is most of them"), compared > 65, true)
}

// A layout is a home folder, written as words: FILE, FILE=TEXT with | between lines and ^ for CR, or LINK>TARGET.
var layouts = []struct{ name, files, attributes, root, want, top string }{
	{name: "rules above", root: "r/web", top: "r", want: "a",
		files: "r/.git/HEAD r/.gitignore=/web/b|c|*.{js,map} r/web/a r/web/b r/web/d/c r/web/x.map"},
	{name: "rules end at the top", root: "r", want: "a", files: ".gitignore=a .ignore=b r/.hg/hgrc r/a r/b"},
	{name: "no repository", root: "r/web", want: "a",
		files: ".config/git/ignore=g r/.gitignore=b r/web/a r/web/b r/web/g"},
	{name: "a global file that the config names", root: "r", want: "a d",
		files: ".gitconfig=[core]|excludesFile=~/link|[include]|path=more more=[Core]|EXCLUDESFILE=\"~/second\" " +
			"link>first first=b second=c .config/git/ignore=d r/.git/HEAD r/a r/b r/c r/d"},
	{name: "the default global file, beside a conditional one", root: "r", want: "a",
		files: ".gitconfig=[includeIf]|path=work work=[core]|excludesFile=~/other .config/git/ignore=b r/a r/b"},
	{name: "decomposed names", root: "r", want: "a",
		files: "r/.aiignore=caf\u00E9/ r/.gitignore=the\u0301 r/cafe\u0301/b r/th\u00E9 r/a"},
	{name: "the macOS template's icon", root: "r", want: "Icon/a", files: "r/.gitignore=Icon^^ r/Icon/a"},
	{name: "encrypted files", root: "r", want: "a d/open",
		files:      "r/a r/b.db r/d/shut r/d/open",
		attributes: "*.db filter=crypt-work diff=crypt\n\"d/**\" filter=git-crypt\nopen -filter\na filter=lfs\n"},
	{name: "a file that the repository's config names", root: "r", want: "a",
		files: "r/.git/config=[core]|excludesfile=../mine mine=b r/a r/b"},
	{name: "rules from outside the repository only take away", root: "r/web", top: "r", want: "c",
		files: ".ignore=!b r/.jj/x r/.ignore=!c r/.gitignore=c r/web/.gitignore=b r/web/b r/web/c"},
	{name: "letter case, where git disregards it", root: "r", want: "a",
		files: "r/.git/config=[core]|ignorecase=true r/.gitignore=Local.py r/a r/LOCAL.py"},
	{name: "a nested repository has its own rules", root: "r", want: "n/a",
		files: "r/.git/HEAD r/.gitignore=a r/a r/n/.git/info/exclude=b r/n/a r/n/b"},
	{name: "bars are never overruled", root: "r", want: "c",
		files: ".aiexclude=a r/.git/HEAD r/.cursorignore=d/|[bc]|!c r/.aiignore=!a r/.ignore=!* r/a r/b r/c r/d/x"},
	{name: "a barred root", root: "r/d/e", top: "r", files: "r/.svn/x r/.geminiignore=d r/d/e/x"},
	{name: "dotfiles", root: "p", want: "a", files: ".git/HEAD .gitignore=*|!.bashrc|b p/a p/b"},
	{name: "dotfiles that ignore nothing", root: "p", want: "a", files: ".git/HEAD p/a"},
	{name: "an ignored root", root: "r/out/p", want: "a",
		files: "r/.git/HEAD r/.gitignore=out/ r/out/p/a r/out/p/out/b"},
	{name: "a nested worktree", root: "r", want: "a",
		files: "r/.git/index r/.git/worktrees/w/commondir=../.. r/a r/w/.git=gitdir:../.git/worktrees/w r/w/a"},
	{name: "the worktrees of a bare repository", root: "r", want: "w/a",
		files: "r/.git=gitdir:../bare bare/worktrees/w/commondir=../.. r/w/.git=gitdir:../../bare/worktrees/w r/w/a"},
	{name: "git folders under other names", root: "r", want: "n/a",
		files: "r/n/.git=gitdir:.bare r/n/.bare/HEAD r/n/.bare/objects/x r/n/.bare/config r/n/a " +
			"r/l/.git>../store r/store/HEAD r/store/objects/x"},
	{name: "a bare repository with a worktree in it", root: "r", want: "w/a",
		files: "r/HEAD r/objects/x r/config r/worktrees/w/commondir=../.. r/w/.git=gitdir:../worktrees/w r/w/a"},
	{name: "a pointer to no git folder", root: "r", want: "config/a", files: "r/.git=gitdir:config r/config/a"},
	{name: "the targets of secret links", root: "r", want: "venv/a",
		files: "r/.gitignore=.env r/.env>envs/dev r/envs/dev r/.ssh>keys r/keys/a r/p/.env>../venv r/venv/a"},
}

func writeLayout(t *testing.T, layout string) (home string) {
	home = newHome(t, nil)
	for word := range strings.FieldsSeq(layout) {
		if link, target, ok := strings.Cut(word, ">"); ok {
			must(t, os.MkdirAll(path.Dir(home+"/"+link), 0o755))
			must(t, os.Symlink(target, home+"/"+link))
			continue
		}
		name, text, _ := strings.Cut(word, "=")
		writeFiles(t, home, map[string]string{name: strings.NewReplacer("|", "\n", "^", "\r").Replace(text) + "\n"})
	}
	return home
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			home := writeLayout(t, l.files)
			writeFiles(t, home, map[string]string{l.root + "/.gitattributes": l.attributes})
			paths := slices.DeleteFunc(listedPaths(t, home+"/"+l.root), func(p string) bool { return p[0] == '.' })
			equal(t, "files", strings.Join(paths, " "), l.want)
			equal(t, "top", repoAt(t, home+"/"+l.root).top, home+"/"+cmp.Or(l.top, l.root))
		})
	}
}

func TestReaderRefusesVersionControl(t *testing.T) {
	r := repoAt(t, writeLayout(t, ".hg/hgrc a/.SVN/x .jj/x .git/config link>.hg/hgrc"))
	for _, name := range []string{".hg/hgrc", "a/.SVN/x", ".jj/x", ".git/config", "link"} {
		_, err := r.readText(name, KiB)
		equal(t, name, err, errGitData)
	}
}

func TestIgnoreFileAsEditorsSaveIt(t *testing.T) {
	const rules = "tab\t\r\nno-break\u00A0\r\ncafé"
	for form, text := range map[string]string{
		"UTF-8":   rules,
		"CR":      strings.ReplaceAll(rules, "\n", ""),
		"Latin-1": strings.NewReplacer("\u00A0", "\xA0", "é", "\xE9").Replace(rules),
		"UTF-16":  string(inUTF16("\uFEFF"+rules, binary.LittleEndian)),
	} {
		root := newHome(t, map[string]string{".aiignore": text, "tab": "", "no-break": "", "café": "", "kept": ""})
		equal(t, form, fmt.Sprint(listedPaths(t, root)), "[.aiignore kept]")
	}
}

const ignoreRules = "# c\n*.o\n!keep.o\n/top\nbuild/\ndoc/*.txt\n**/gen/x\na/**/z\nall/**\n!all/kept\n\\#hash\n" +
	"space\\ \ntrail  \n[!a-c]?.tmp\n[[:digit:]].n\nv[_-]x\n[bad\n" +
	"[]x].b\n[!]x].c\n[!-x].d\n[a-b-9].e\n[[]id[]].f\n\\{g,h\\}\n"

// FuzzIgnore holds the filters that spare most patterns against the expressions alone.
func FuzzIgnore(f *testing.F) {
	f.Add(ignoreRules, "a/b/c/z")
	f.Add(ignoreRules, "all/kept")
	f.Add("**/a/**/a/**/b", "a/a/a/a/b")
	f.Add("ab[cde]fgh\n!x\\*yz*\n*.{js,map}", "d/abcfgh")
	f.Fuzz(func(t *testing.T, rules, file string) {
		if !utf8.ValidString(file) || slices.Contains(strings.Split(file, "/"), "") {
			return
		}
		list := parsePatterns(rules)
		var want *pathPattern
		for i, p := range list {
			subject := path.Base(file)
			if p.anchored {
				subject = file
			}
			if p.regexp() != nil && p.regexp().MatchString(subject) {
				want = &list[i]
			}
		}
		equal(t, "the last match", list.last(file, true), want)
	})
}

// accessOf says what the rule makes of each file, as the table in repo_walk.go has it.
func accessOf(t *testing.T, r *repo, names string) string {
	var verdicts []string
	for _, all := range []bool{true, false} {
		view := r.scan(t.Context(), all)
		var words []string
		for name := range strings.FieldsSeq(names) {
			_, err := view.readText(name, KiB)
			switch {
			case slices.Contains(view.tree.files, name):
				words = append(words, "searched")
			case err == nil:
				words = append(words, "readable")
			case err == errMissing:
				t.Fatal(name, err)
			default:
				words = append(words, "hidden")
			}
		}
		verdicts = append(verdicts, strings.Join(slices.Compact(words), " "))
	}
	equal(t, "what --leads finds for "+names, verdicts[1], verdicts[0])
	return verdicts[0]
}

func TestTheRuleForWhatIsReadable(t *testing.T) {
	need(t, "git")
	const (
		tracked = `private/deals.py old/kept.py prod.tfvars web/app.ts web/config.example.js web/.env.example `
		others  = `.github/ci.yml gen/client.py notes/a.md notes/a.log old/new.py local.py db/dump.sql .env
			node_modules/p/index.js py/pyvenv.cfg py/lib/a.py own/pyvenv.cfg own/lib/a.py vendor/bundle/a.rb
			shop/vendor/local.py shop/vendor/db/dump.sql node_modules/p/.npmrc web/app.js web/app.js.map web/config.js
			web/a.o src/key.c src/key.o src/main src/main.o src/__pycache__/a.pyc __pycache__/local.pyc gen/.env
			gen/private/a.py a/local.py a/__pycache__/local.pyc b/local.py b/__pycache__/local.pyc
			b/barred.ts b/barred.css `
	)
	home := writeLayout(t, tracked+others+`own/.gitignore=* a/.gitignore=!__pycache__|*.pyc
		b/.gitignore=!__pycache__ .aiignore=private/|.env.*|barred.ts .ignore=notes/|!gen/|!.env|!private
		.gitignore=old/|gen/|local.py|db/|*.log|node_modules/|py/|/vendor/bundle|*.js|*.map|*.o|key.c|main|__pycache__`)
	toolPaths(t, home, "git init -q")
	toolPaths(t, home, "git add -f "+tracked)
	for want, names := range map[string]string{
		"searched": `.github/ci.yml gen/client.py prod.tfvars web/app.ts old/kept.py`,
		"readable": `notes/a.md node_modules/p/index.js py/lib/a.py own/lib/a.py vendor/bundle/a.rb
			web/app.js web/app.js.map web/a.o src/main.o src/__pycache__/a.pyc web/.env.example`,
		"hidden": `private/deals.py gen/private/a.py .env gen/.env node_modules/p/.npmrc notes/a.log old/new.py local.py
			db/dump.sql shop/vendor/local.py shop/vendor/db/dump.sql web/config.js src/key.o __pycache__/local.pyc
			a/__pycache__/local.pyc b/__pycache__/local.pyc b/barred.css`,
	} {
		for name := range strings.FieldsSeq(names) {
			equal(t, name, accessOf(t, repoAt(t, home), name), want)
		}
	}
	equal(t, "from a subfolder", accessOf(t, repoAt(t, home+"/web"), "app.ts config.example.js config.js"),
		"searched hidden")
	r := repoAt(t, home).scan(t.Context(), forSandbox)
	equal(t, "dependencies", fmt.Sprint(r.tree.dependencies), "[node_modules own/lib py/lib vendor/bundle]")
	equal(t, "in the history", r.tree.barred[home], barredFile{home + "/private/deals.py", home + "/.aiignore"})
	for name, want := range map[string]error{"local.py": nil, "private/deals.py": errBarred, ".env": errHidden} {
		_, err := r.withIgnored().readText(name, KiB)
		equal(t, "with ignored files, "+name, err, want)
	}
}

func TestWhatTheWalkDidNotReachIsHidden(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	r := testRepo(t, map[string]string{"a": ""}).scan(ended, forSandbox)
	_, err := r.readText("a", KiB)
	equal(t, "error", err, errHidden)
	equal(t, "complete", r.tree.complete, false)
}

func TestIndexIsWhatGitLists(t *testing.T) {
	need(t, "git")
	long := strings.Repeat("long-name/", 20)
	for _, form := range []string{"--index-version 2", "--skip-worktree b/c", "--index-version 4", "--split-index"} {
		for _, format := range []string{"sha1", "sha256"} {
			root := writeLayout(t, "a b/c b.c b0 é "+long+"x "+long+"y z")
			toolPaths(t, root, "git init -q --object-format="+format)
			toolPaths(t, root, "git add .")
			toolPaths(t, root, "git update-index "+form)
			index := readIndex(root)
			if form == "--split-index" {
				equal(t, "a split index has gaps", index.hasGaps, true)
				continue
			}
			names := func(entries []indexEntry) (names []string) {
				for _, e := range entries {
					names = append(names, strings.TrimPrefix(e.path, root+"/"))
				}
				return names
			}
			equal(t, form+" "+format, fmt.Sprint(names(index.entries)), fmt.Sprint(toolPaths(t, root, "git ls-files -z")))
			equal(t, "gaps", index.hasGaps, false)
			equal(t, "under b", fmt.Sprint(names(index.under(root+"/b"))), "[b/c]")

			whole, err := os.ReadFile(root + "/.git/index")
			must(t, err)
			for size := 0; size < len(whole)-100; size += 7 {
				must(t, os.WriteFile(root+"/.git/index", whole[:size], 0o644))
				equal(t, fmt.Sprint("gaps in ", size, " bytes"), readIndex(root).hasGaps, true)
			}
		}
	}
}

func TestEnvFilesReachTheRedactor(t *testing.T) {
	const value = "Zq7Lm2Xw9Rt4Vb6Nc1"
	r := testRepo(t, map[string]string{".gitignore": ".env*\n", "api/.env.local": "API_TOKEN=" + value + "\n"})
	equal(t, "text", r.scan(t.Context(), forSandbox).secrets.redact("is "+value), "is "+redactedMark)
}

func TestAddedFolders(t *testing.T) {
	home := writeLayout(t, `.aiignore=barred.py w/.gitignore=*.log w/c/x.log w/r/.git/HEAD w/r/.gitignore=out/|*.pb w/r/a w/r/x.pb
		w/r/out/log w/r/out/gen/x.pb w/c/a w/c/x.pb w/c/.gitignore=local w/c/local w/c/.env w/c/barred.py w/other/a
		w/r/link>../c`)
	r := repoAt(t, home+"/w/r")
	for _, dir := range []string{"w/c", "w/r/out/gen", "w/r/link", "w/r"} {
		must(t, r.addFolder(home+"/"+dir))
	}
	equal(t, "searched", accessOf(t, r, "a ../c/a ../c/x.pb out/gen/x.pb"), "searched")
	equal(t, "hidden", accessOf(t, r, "x.pb out/log ../c/x.log ../c/local ../c/.env ../c/barred.py ../other/a"), "hidden")
	for _, written := range []string{"link/a", "../r/../c/a", home + "/w/c/a"} {
		name, _, _ := r.resolve(written)
		equal(t, written, name, "../c/a")
	}

	must(t, r.addFolder(home+"/w"))
	namesakes := filter(r.scan(t.Context(), forSurvey).tree.files, func(name string) bool { return path.Base(name) == "a" })
	equal(t, "where folders overlap", fmt.Sprint(namesakes), "[a ../c/a ../other/a]")
}

func TestFramesOpenPackages(t *testing.T) {
	home := writeLayout(t, `v/site-packages/p/a.py v/site-packages/p/b.py v/site-packages/p/.env v/site-packages/q/a.py
		v/site-packages/six.py go/x.org/m@v1.2.3/d/a.go c/registry/src/i/serde-1.0/src/a.rs g/gems/3.2.0/gems/rack-3.0/a.rb
		n/node_modules/@s/p/a.js n/node_modules/@s/q/a.js notes/a v/site-packages/link>../../notes gems/mine/a.rb
		r/.gitignore=.tox|local r/.tox/log r/.tox/site-packages/t/a.py r/api@v1.0/a r/api@v1.0/local r/out>../v/site-packages/q`)
	r := repoAt(t, home+"/r")
	frames := strings.Fields(`v/site-packages/p/a.py v/site-packages/six.py go/x.org/m@v1.2.3/d/a.go
		c/registry/src/i/serde-1.0/src/a.rs g/gems/3.2.0/gems/rack-3.0/a.rb n/node_modules/@s/p/a.js r/.tox/site-packages/t/a.py
		r/api@v1.0/a notes/a v/site-packages/link/a v/site-packages/../../notes/a r/out/a.py gems/mine/a.rb
		v/site-packages/gone/a.py`)
	for i := range frames {
		frames[i] = home + "/" + frames[i]
	}
	r.addPackages(frames)
	contains(t, fmt.Sprint(r.scan(t.Context(), forSurvey).findFrames(frames).absent), home+"/v/site-packages/gone/a.py")
	equal(t, "opened", accessOf(t, r, `../v/site-packages/p/b.py ../v/site-packages/six.py ../go/x.org/m@v1.2.3/d/a.go
		../c/registry/src/i/serde-1.0/src/a.rs ../g/gems/3.2.0/gems/rack-3.0/a.rb ../n/node_modules/@s/p/a.js
		.tox/site-packages/t/a.py`), "readable")
	equal(t, "closed", accessOf(t, r, `../v/site-packages/p/.env ../v/site-packages/q/a.py ../n/node_modules/@s/q/a.js
		../notes/a ../gems/mine/a.rb .tox/log api@v1.0/local`), "hidden")
	equal(t, "the project's own", accessOf(t, r, "api@v1.0/a"), "searched")
	contains(t, fmt.Sprint(r.scan(t.Context(), forSurvey).tree.packageFiles), "../v/site-packages/p/b.py", ".tox/site-packages/t/a.py")
}
