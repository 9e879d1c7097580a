// What a file's name says of it: that it is secret, a folder of dependencies, or a by-product of a build.

package main

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// exampleNames is the pattern of a settings file with nothing real in it.
const exampleNames = "{,*[._-]}{example,examples,sample,template,tpl,dist}{,[._-]*}"

// envNames are the patterns of the files that hold NAME=value.
const envNames = `
*.env
*.env.{local,dev,development,staging,prod,production}
.env[._-]*
.{envrc,dev.vars,secret,secrets}
.{envrc,dev.vars}.*
`

const secretNames = `
# SSH keys, such as id_rsa_work and deploy_key, which have no extension
?*_{rsa,dsa,ecdsa,ed25519,key}
?*_{rsa,dsa,ecdsa,ed25519,key}[_-]*
{rsa,dsa,ecdsa,ed25519,key}_*
!*.*

# Settings and state, but not their examples
` + envNames + `
secrets.{yml,yaml,json,toml}
local.settings.json
*.{tfstate,tfstate.*,tfvars,tfvars.json}
!` + exampleNames + `
!**/templates/secrets.{yml,yaml}

# Keys and key stores
*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,ovpn}
{key,keystore}.properties

# Logins
.{netrc,npmrc,pypirc,pgpass,my.cnf,htpasswd,git-credentials,dockercfg,s3cfg,boto,terraformrc,sentryclirc,lmg.json}
_netrc
.vault{-token,_pass*,-pass*}
{,*.}kubeconfig
{,.}credentials.{json,tfrc.json}
{client_secret,service-account,service_account,serviceaccountkey,*-adminsdk-}*.json
**/.docker/config.json
**/.kube/config
**/.{cargo,gem}/credentials*
**/.{ssh,aws,gnupg,secrets}/**

# What was typed at shells and other prompts
.*{history,histfile}
{fish_history,consolehost_history.txt}
**/.{bash,zsh}_sessions/**
`

// dependencyNames are folders of other people's code. A project may ignore one, or only what is in it.
const dependencyNames = `
{node_modules,bower_components,jspm_packages,site-packages,__pypackages__,pods}
{vendor,third_party,deps,_deps}
**/{node_modules,pods}/*
/{vendor,third_party,deps}/*
**/vendor/bundle
`

const copyEndingList = ".bak .backup .bk .old .orig .save .tmp .copy .swp .swo .swn"

// nameTable returns a test for a table of .gitignore's patterns in lower case. The last that matches decides.
func nameTable(table string) func(name string) bool {
	patterns := sync.OnceValue(func() patternList { return parsePatterns(table) })
	return func(name string) bool {
		p := patterns().last(strings.ToLower(name), false)
		return p != nil && !p.negated
	}
}

var (
	isExampleName    = nameTable(exampleNames)
	isEnvName        = nameTable(envNames)
	inSecretTable    = nameTable(secretNames)
	isDependencyName = nameTable(dependencyNames)

	copyEndings = wordSet(copyEndingList)
	copyMarks   = regexp.MustCompile(anyOf(`
		^\.?#|#$                    # #.env#
		^copy of\x20                # copy of .env
		( -)? copy( \d+)?           # .env - copy 2
		( -)? (\((\d+|copy)\)|\d+)  # .env (1)
		(\.~\d+)?~$                 # .env.~1~
	`))
)

// isSecretName reports whether a file is hidden unless git tracks it. So is a copy of such a file,
// under the names that editors, file managers and people give to copies.
func isSecretName(file string) bool {
	if inSecretTable(file) {
		return true
	}
	dir, name := path.Split(strings.ToLower(file))
	original := name
	if strings.ContainsAny(name, " #~") {
		original = copyMarks.ReplaceAllString(name, "")
	}
	ending := path.Ext(original)
	if copyEndings[ending] || strings.Trim(ending, ".0123456789_-") == "" { // a number or a date
		original = strings.TrimSuffix(original, ending)
	}
	if original == name {
		return false
	}
	isSwap := strings.HasPrefix(ending, ".sw") // vim also puts a dot in front
	return isSecretName(dir+original) || isSwap && inSecretTable(dir+strings.TrimPrefix(original, "."))
}

// otherCopyNames are the patterns of copies that have none of the copyEndings.
const otherCopyNames = `
*{~,#}
* {copy,([0-9])}*
copy of *
*.{env,json,key,pem,tfvars,toml,yaml,yml}{., }[0-9]*
`

// secretNamePatterns is isSecretName for git, whose patterns heed letter case. It takes any copy for a secret file's.
func secretNamePatterns() []pathPattern {
	list := parsePatterns(secretNames + otherCopyNames + "*{" + strings.Join(strings.Fields(copyEndingList), ",") + "}\n")
	for i, p := range list {
		list[i].text = smallLetter.ReplaceAllStringFunc(p.text, func(letter string) string {
			return "[" + letter + strings.ToUpper(letter) + "]"
		})
	}
	return list
}

var smallLetter = regexp.MustCompile(`[a-z]`)

// Builds leave these all over a tree, and each hidden path costs the sandbox time.
var (
	compiledEndings   = wordSet(".o .lo .d .gcno .gcda .class .pyc .pyo .mo .elc .beam")
	compiledSources   = wordSet(".c .cc .cpp .cxx .h .hpp .m .mm .s .asm .f .f90 .cu .java .kt .scala .po .el .erl")
	transpiledEndings = regexp.MustCompile(`\.(d\.[cm]?ts|[cm]?js|css)(\.map)?$`)
	transpiledSources = wordSet(".ts .tsx .mts .cts .coffee .scss .sass .less")
	harmlessNames     = wordSet(".DS_Store .gitignore .ignore .rgignore") // and searches need the last three
)

// originOf returns what a by-product has in common with its source, or "" for a file that is none.
// People also write .js and .css, so those are by-products only if their source is there.
func originOf(name string) (origin string, needsSource bool) {
	switch {
	case name == "__pycache__":
		return "python", false
	case compiledEndings[path.Ext(name)]:
		return "compiled " + compiledStem(name), false
	case transpiledEndings.MatchString(name):
		return "transpiled " + transpiledEndings.ReplaceAllString(name, ""), true
	}
	return "", false
}

// originsIn returns those of the by-products that a file may be the source of.
func originsIn(name string) []string {
	ending := path.Ext(name)
	switch {
	case transpiledSources[ending]:
		return []string{"transpiled " + strings.TrimSuffix(name, ending)}
	case ending == ".py":
		return []string{"python", "compiled " + compiledStem(name)}
	case compiledSources[strings.ToLower(ending)]:
		return []string{"compiled " + compiledStem(name)}
	}
	return nil
}

func compiledStem(name string) string {
	stem, _, _ := strings.Cut(strings.ReplaceAll(name, "$", "."), ".") // Java's inner classes are Outer$Inner
	return stem
}
