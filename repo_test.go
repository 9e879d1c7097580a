// What the reader hides and the listing leaves out.

package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestSecretNames(t *testing.T) {
	const secret = `.env|a/.ENV.local|prod.env|.env-old|.envrc|.ssh/config|a/.aws/credentials|id_ed25519|id_rsa_work|
		deploy_key|_netrc|tls.key|example.com.key|a.pem|.netrc|.npmrc|.lmg.json|.dev.vars|.dev.vars.staging|
		terraform.tfstate|terraform.tfstate.backup|prod.auto.tfvars|.kube/config|a/.docker/config.json|.vault-token|
		client_secret_1.json|.streamlit/secrets.toml|
		id_rsa.bak|.env~|.env copy|prod.env.bak|server.key.bak|#.env#|.prod.env.swp|.id_rsa.swo|.npmrc.orig|.netrc.~2~|
		credentials (1).json|.dev copy 2.vars|.pgpass - Copy|Copy of id_rsa|tls.key.2024-01-02|a.pem.old.bak`
	const plain = `.env.example|.env.local.sample|example.env|.env.example.bak|.dev.vars.example|example.tfvars|env.go|
		environment|.env/bin/activate|app.env.py|id_rsa.pub|id_rsa.go|id_map|key.go|ssh/config|main.go.bak|secrets.py|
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

func listedPaths(t *testing.T, dir string) (paths []string) {
	for _, f := range repoAt(t, dir).list(t.Context()).files {
		paths = append(paths, f.path)
	}
	slices.Sort(paths)
	return paths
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
	const dirs, names = "app web lib out", "main.c main.o data.log notes .cache"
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
			if seed < 6 {
				checkLists(t, repoAt(t, home+"/"+dir), dir, files, got)
			}
			if seed%2 == 0 {
				equal(t, what+", against git", fmt.Sprint(got), fmt.Sprint(toolPaths(t, home+"/"+dir, gitsFiles)))
			} else if dir != "repo" { // what a rule above lets back in, the rules inside must allow too
				want = intersection(want, toolPaths(t, home+"/"+dir, "rg --files --hidden -0 --no-ignore-parent "+
					"--no-ignore-global --no-require-git"))
			}
			equal(t, what+", against rg", fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	equal(t, fmt.Sprint(compared, " folders is most of them"), compared > 65, true)
}

func checkLists(t *testing.T, r *repo, dir string, files map[string]string, listed []string) {
	for file := range files {
		if inside, ok := strings.CutPrefix(file, dir+"/"); ok {
			equal(t, "lists "+file, r.lists(inside), slices.Contains(listed, inside))
		}
	}
}

func intersection(a, b []string) []string {
	return slices.DeleteFunc(a, func(s string) bool { return !slices.Contains(b, s) })
}

// A layout is a home folder, written as words: FILE, FILE=TEXT with | between lines, or LINK>TARGET.
var layouts = []struct{ name, files, root, want, top string }{
	{name: "rules above", root: "r/web", top: "r", want: "a",
		files: "r/.git/HEAD r/.gitignore=/web/b|c|*.{js,map} r/web/a r/web/b r/web/d/c r/web/x.map"},
	{name: "rules end at the top", root: "r", want: "a", files: ".gitignore=a .ignore=b r/.hg/hgrc r/a r/b"},
	{name: "no repository", root: "r/web", want: "a",
		files: ".config/git/ignore=g r/.gitignore=b r/web/a r/web/b r/web/g"},
	{name: "a global file that the config names", root: "r", want: "a d",
		files: ".gitconfig=[core]|excludesFile=~/link|[include]|path=more more=[Core]|EXCLUDESFILE=\"~/second\" " +
			"link>first first=b second=c .config/git/ignore=d r/.git/HEAD r/a r/b r/c r/d"},
	{name: "a file that the repository's config names", root: "r", want: "a",
		files: "r/.git/config=[core]|excludesfile=../mine mine=b r/a r/b"},
	{name: "outside rules only take away", root: "r/web", top: "r", want: "c",
		files: "r/.jj/x r/.ignore=!b|!c r/.gitignore=c r/web/.gitignore=b r/web/b r/web/c"},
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
		files: "r/n/.git=gitdir:.bare r/n/.bare/HEAD r/n/.bare/config r/n/a r/l/.git>../store r/store/HEAD"},
	{name: "a bare repository with a worktree in it", root: "r", want: "HEAD w/a",
		files: "r/HEAD r/config r/logs/HEAD r/worktrees/w/commondir=../.. r/w/.git=gitdir:../worktrees/w r/w/a"},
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
		writeFiles(t, home, map[string]string{name: strings.ReplaceAll(text, "|", "\n") + "\n"})
	}
	return home
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			home := writeLayout(t, l.files)
			paths := slices.DeleteFunc(listedPaths(t, home+"/"+l.root), func(p string) bool { return p[0] == '.' })
			equal(t, "files", strings.Join(paths, " "), l.want)
			equal(t, "top", repoAt(t, home+"/"+l.root).top, home+"/"+cmp.Or(l.top, l.root))
		})
	}
}

func TestDependencyFolders(t *testing.T) {
	home := writeLayout(t, ".gitignore=node_modules|py|out .aiignore=deps deps/x vendor/x out/x py/pyvenv.cfg "+
		"web/node_modules/p/node_modules/x own/.gitignore=* own/pyvenv.cfg")
	equal(t, "folders", fmt.Sprint(repoAt(t, home).list(t.Context()).dependencies), "[py own web/node_modules]")
}

func TestReaderRefusesVersionControl(t *testing.T) {
	r := repoAt(t, writeLayout(t, ".hg/hgrc a/.SVN/x .jj/x .git/config link>.hg/hgrc"))
	for _, name := range []string{".hg/hgrc", "a/.SVN/x", ".jj/x", ".git/config", "link"} {
		_, err := r.readText(name, KiB)
		equal(t, name, err, errHidden)
	}
}

func TestGitCredentialsReachTheRedactor(t *testing.T) {
	home := newHome(t, map[string]string{
		".gitconfig": "[url \"https://canary-0123456789@h/\"]\ninsteadOf = gh:\n[github]\ntoken = canary-of-github\n",
		"r/.git/config": "[remote \"o\"]\nurl = https://u:canary-password@h/r\nurl = https://some-organisation@h/r\n" +
			"url = https://u:short@h/r\n[http \"https://h/\"]\nextraheader = \"AUTHORIZATION: basic canary-header\"\n",
		"r/web/a": "",
	})
	const text = "canary-0123456789 canary-of-github canary-password canary-header some-organisation short"
	equal(t, "text", repoAt(t, home+"/r/web").secrets.redact(text),
		strings.Repeat(redactedMark+" ", 4)+"some-organisation short")
}

func TestIgnoreFileAsEditorsSaveIt(t *testing.T) {
	const rules = "tab\t\r\nno-break\u00A0\r\ncafé"
	for form, text := range map[string]string{
		"UTF-8":   rules,
		"Latin-1": strings.NewReplacer("\u00A0", "\xA0", "é", "\xE9").Replace(rules),
		"UTF-16":  string(inUTF16("\uFEFF"+rules, binary.LittleEndian)),
	} {
		root := newHome(t, map[string]string{".aiignore": text, "tab": "", "no-break": "", "café": "", "kept": ""})
		equal(t, form, fmt.Sprint(listedPaths(t, root)), "[.aiignore kept]")
	}
}
