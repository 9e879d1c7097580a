// Which files are secret: one table for the reader, the survey and the sandbox.

package main

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// secretTable has .gitignore's patterns, for paths in lower case. The last that matches decides.
const secretTable = `
# SSH keys, such as id_rsa_work and deploy_key, which have no extension
?*_{rsa,dsa,ecdsa,ed25519,key}
?*_{rsa,dsa,ecdsa,ed25519,key}[_-]*
{rsa,dsa,ecdsa,ed25519,key}_*
!*.*

# Settings and state, but not their examples
*.env
*.env.{local,dev,development,staging,prod,production}
.env[._-]*
.{envrc,dev.vars,secret,secrets}
.{envrc,dev.vars}.*
secrets.{yml,yaml,json,toml}
local.settings.json
*.{tfstate,tfstate.*,tfvars,tfvars.json}
!{,*[._-]}{example,examples,sample,template,tpl,dist}{,[._-]*}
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
`

var secretPatterns = sync.OnceValue(func() *patternSet { return parsePatterns(secretTable) })

// isSecretName reports whether a file is hidden unless git tracks it.
func isSecretName(path string) bool {
	path = strings.ToLower(path)
	return inSecretTable(path) || isCopyOfSecret(path)
}

func inSecretTable(path string) bool {
	p := secretPatterns().last(path, false)
	return p != nil && !p.negated
}

var (
	copyEndings = wordSet(".bak .backup .bk .old .orig .save .tmp .copy .swp .swo .swn")
	copyMarks   = regexp.MustCompile(`^(\.?#|copy of )|( -)? (copy( \d+)?|\((\d+|copy)\)|\d+)|(\.~\d+)?~$|#$`)
)

// isCopyOfSecret knows the names that editors, file managers and people give to copies.
func isCopyOfSecret(path string) bool {
	dir, name := filepath.Split(path)
	original := name
	if strings.ContainsAny(name, " #~") {
		original = copyMarks.ReplaceAllString(name, "")
	}
	ending := filepath.Ext(original)
	if copyEndings[ending] || strings.Trim(ending, ".0123456789_-") == "" { // a number or a date
		original = strings.TrimSuffix(original, ending)
	}
	if original == name {
		return false
	}
	isSwap := strings.HasPrefix(ending, ".sw") // vim also puts a dot in front
	return isSecretName(dir+original) || isSwap && inSecretTable(dir+strings.TrimPrefix(original, "."))
}

// A pathSet holds files and folders, relative to the root and in lower case.
type pathSet map[string]bool

// add takes an absolute path, and leaves out one that is not under the root.
func (t pathSet) add(root, path string) {
	if inside, ok := strings.CutPrefix(path, root+"/"); ok {
		t[strings.ToLower(inside)] = true
	}
}

// addSecretTarget adds where an entry leads, if it is a symlink with a secret's name.
func (t pathSet) addSecretTarget(root string, e treeEntry) {
	if e.mode&fs.ModeSymlink == 0 {
		return
	}
	asFolder := isSecretName(e.path + "/name") // .ssh is one; .env as a folder is a virtualenv
	if !e.secret && !asFolder {
		return
	}
	real := realPath(root + "/" + e.path)
	if !isSecretName(strings.TrimPrefix(real, root+"/")) && (asFolder || !isFolder(real)) {
		t.add(root, real)
	}
}

// addGitFolder adds where an entry leads, if it is a .git that points to a folder of another name, such as .bare.
func (t pathSet) addGitFolder(root string, e treeEntry) {
	if e.name() != ".git" || e.mode.IsDir() {
		return
	}
	checkout := filepath.Dir(root + "/" + e.path)
	_, common := gitFolders(checkout)
	switch {
	case common == "" || !exists(common+"/HEAD"):
	case within(checkout, common): // a bare repository with its worktrees inside it
		for _, part := range []string{"config", "logs", "worktrees", "modules"} {
			t.add(root, common+"/"+part)
		}
	default:
		t.add(root, common)
	}
}

// covers reports whether path is in the set, or lies under a folder that is.
func (t pathSet) covers(path string) bool {
	if len(t) == 0 {
		return false
	}
	for path = strings.ToLower(path); path != "." && path != "/"; path = filepath.Dir(path) {
		if t[path] {
			return true
		}
	}
	return false
}
